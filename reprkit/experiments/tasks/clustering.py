from dataclasses import replace
from typing import Annotated, Any, ClassVar

from reprkit.clusters import kmeans
from reprkit.corpus import Corpus
from reprkit.experiments.folds import Fold, Plan, cross_validate
from reprkit.experiments.tasks.task import Metric, Scores, Task, Trial
from reprkit.search import unit_rows
from reprkit.steps import Range


class Clustering(Task):
    """Run k-means on unit rows, and see whether held-out documents cluster by label."""

    metrics: ClassVar = {"ami": Metric("AMI", -1), "ari": Metric("ARI", -1)}

    clusters: Annotated[int, Range(2)] | None = None
    """How many. By default, one for each class."""

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        """The classes are kept apart from the labels, so that no step sees them."""
        plan = cross_validate(corpus.with_target("class"), folds, seed)
        return replace(plan, corpus=replace(plan.corpus, labels=None), truth=plan.codes)

    def baseline(self, plan: Plan, fold: Fold) -> Any:
        """Both metrics are adjusted for chance."""
        return [(0.0, 0.0)]

    def score(self, trial: Trial) -> Scores:
        from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

        classes = trial.plan.truth
        truth = classes[trial.held_rows]
        if len(set(truth)) in (1, len(truth)):  # any clustering is then as good as chance
            return Scores([[(0.0, 0.0)]])
        count = self.clusters or len(set(classes[trial.fit_rows]))
        model = kmeans(unit_rows(trial.fit), count, trial.plan.seed)
        pair = truth, model.predict(unit_rows(trial.held))
        return Scores([[(adjusted_mutual_info_score(*pair), adjusted_rand_score(*pair))]])
