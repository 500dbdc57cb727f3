"""Pretrained encoders beside PyTorch.

The peers need: pip install 'sentence-transformers[onnx,openvino]'
"""

from functools import partial

import numpy as np

from benchmarks.corpora import ALL, MESSAGES, NEWS
from benchmarks.harness.agreement import same_items
from benchmarks.harness.race import Peer, Race
from benchmarks.harness.sides import Prepared
from benchmarks.ours import SPLIT, Chain
from benchmarks.peers import elmo, encoders

SHORT, LONG = MESSAGES._replace(limit=800), NEWS._replace(limit=100)


class Loaded(Chain):
    """Times `transform`, of a pipeline that has read its network and one text."""

    def ready(self, sample):
        pipeline = self.pipeline(sample).fit(sample.texts[:1])
        pipeline.transform(sample.texts[:1])
        return lambda sample: pipeline.transform(sample.texts)


def cosines(ours, theirs):
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return (ours * theirs).sum(axis=1) / lengths


def transformer(precision, agree):
    def peer(name, backend):
        side = Prepared(partial(encoders.sentence_vectors, backend=backend))
        return Peer(name, side, agree, note=mean_cosine)

    settings = {"model": encoders.MODEL, "per": "document", "long": "truncate"}
    return Race(
        f"transformer, {precision}",
        Loaded({"transformer": settings | {"precision": precision}}),
        [
            peer("sentence-transformers", "torch"),
            peer("its ONNX back end", "onnx"),
            peer("its OpenVINO back end", "openvino"),
        ],
        [SHORT, LONG],
        [ALL],
    )


def mean_cosine(ours, theirs, _):
    return f"mean cosine {cosines(ours, theirs).mean():.4f}"


def with_random_elmo(sample):
    elmo.write_random_model(sample.folder / "elmo")
    return sample


def load_elmo(sample):
    return {"elmo": {"path": str(sample.folder / "elmo"), "layers": "top"}}


def same_token_vectors(ours, theirs):
    return same_items(ours, theirs, partial(np.allclose, atol=1e-4))


RACES = [
    # OpenVINO computes in bfloat16 where the processor can.
    transformer("float32", lambda ours, theirs: cosines(ours, theirs).min() > 0.999),
    transformer("int8", lambda ours, theirs: cosines(ours, theirs).mean() > 0.98),
    Race(
        "elmo, random weights of the original's size",
        Loaded(SPLIT, load_elmo),
        [Peer("PyTorch", Prepared(elmo.top_layer), same_token_vectors)],
        [MESSAGES._replace(limit=128)],
        [ALL],
        with_random_elmo,
    ),
]
