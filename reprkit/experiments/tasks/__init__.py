"""What representations are judged on."""

from reprkit.experiments.tasks.clustering import Clustering
from reprkit.experiments.tasks.neighbors import Neighbors
from reprkit.experiments.tasks.prediction import (
    Classification,
    MultiLabelling,
    Prediction,
    Regression,
)
from reprkit.experiments.tasks.retrieval import Retrieval
from reprkit.experiments.tasks.similarity import Similarity
from reprkit.experiments.tasks.task import Metric, Result, Results, Scores, Task, Trial

TASKS: dict[str, type[Task]] = {
    "classification": Classification,
    "multilabel": MultiLabelling,
    "regression": Regression,
    "similarity": Similarity,
    "clustering": Clustering,
    "retrieval": Retrieval,
    "neighbors": Neighbors,
}

__all__ = [
    "TASKS",
    "Classification",
    "Clustering",
    "Metric",
    "MultiLabelling",
    "Neighbors",
    "Prediction",
    "Regression",
    "Result",
    "Results",
    "Retrieval",
    "Scores",
    "Similarity",
    "Task",
    "Trial",
]
