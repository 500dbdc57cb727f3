"""Which representation suits a corpus: shared folds, a task that scores them, and a report.

`compare` is in compare_corpus.py; `run`, in run_file.py, does the same for each corpus, task and
seed of an experiment file. The data flows through these, in order:

    inputs/            the representations, the task and the documents
    folds.py           which documents are learned from, and which are scored
    tasks/             how a fold's matrices are scored
    trials/            each representation on each fold: in parallel, and resumably
    results/           the ranking, and the table of a whole study
    output_folder.py   the files, among them the pages from report/
"""

from reprkit.discovery import hookimpl
from reprkit.experiments.compare_corpus import compare
from reprkit.experiments.folds import Plan
from reprkit.experiments.results.comparison import Comparison
from reprkit.experiments.results.study import Study
from reprkit.experiments.run_file import run
from reprkit.experiments.tasks import TASKS, Metric, Scores, Task, Trial

__all__ = ["Comparison", "Metric", "Plan", "Scores", "Study", "Task", "Trial", "compare", "run"]


@hookimpl
def reprkit_tasks() -> dict[str, type[Task]]:
    return TASKS
