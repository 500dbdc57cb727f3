import warnings
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np

from reprkit.corpus import Corpus
from reprkit.experiments.folds import Plan, cross_validate
from reprkit.experiments.tasks.task import Scores, Task, Trial
from reprkit.search import unit_rows
from reprkit.steps import Range


class Clustering(Task):
    """Run k-means on unit rows, and see whether held-out documents cluster by label."""

    metrics: ClassVar[dict[str, str]] = {"ami": "AMI", "ari": "ARI"}

    clusters: Annotated[int, Range(2)] | None = None
    """How many. By default, one for each class."""

    def plan(self, corpus: Corpus, folds: int, seed: int) -> Plan:
        """The classes are kept apart from the labels, so that no step sees them."""
        plan = cross_validate(corpus.with_target("class"), folds, seed)
        return replace(plan, labels=None, truth=plan.codes.tolist())

    def score(self, trial: Trial) -> Scores:
        from sklearn.cluster import KMeans
        from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
        from threadpoolctl import threadpool_limits

        classes = np.array(trial.plan.truth)
        truth = classes[trial.held_rows]
        if len(set(truth)) in (1, len(truth)):  # any clustering is then as good as chance
            return Scores([[(0.0, 0.0)]])
        count = min(self.clusters or len(set(classes[trial.fit_rows])), len(trial.fit))
        warnings.filterwarnings("ignore", "Number of distinct clusters")  # the score shows it
        with threadpool_limits(1, "openmp"):
            model = KMeans(count, n_init=3, random_state=trial.plan.seed).fit(unit_rows(trial.fit))
            pair = truth, model.predict(unit_rows(trial.held))
        return Scores([[(adjusted_mutual_info_score(*pair), adjusted_rand_score(*pair))]])
