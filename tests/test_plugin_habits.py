"""Steps written in the ways that Python programmers are used to."""

import random
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

import reprkit
from reprkit import ANOTHER_PASS, Matrix, Pipeline, Step, Texts, Tokens
from reprkit.errors import ModelError, PluginError
from reprkit_plugins.counting.count import Count

pytestmark = pytest.mark.usefixtures("own_registry")


def pipeline(step, **options):
    reprkit.register(step, "habit")
    return reprkit.Pipeline({"steps": ["habit"]}, **options)


def reloaded(pipe, folder):
    pipe.save(folder / "m")
    return reprkit.load(folder / "m")


@pytest.mark.parametrize("frozen", [False, True])
def test_a_dataclass_reads_its_parameters(tmp_path, frozen):
    @reprkit.register("habit")
    @dataclass(frozen=frozen)
    class Shout(Step):
        upper: bool = True
        ends: list[str] = field(default_factory=lambda: ["!"])

        def transform(self, texts: Texts) -> Texts:
            return texts.map(lambda t: (t.upper() if self.upper else t) + self.ends[0])

    (tmp_path / "c.yaml").write_text("steps: [{habit: {upper: false}}]")
    assert reloaded(reprkit.Pipeline(tmp_path / "c.yaml"), tmp_path).transform(["a"]) == ["a!"]


def test_an_init_with_arguments_is_refused():
    with pytest.raises(PluginError, match="length: int = 1"):

        class Plain(Step):
            def __init__(self, length=1):
                self.length = length


def test_what_ends_in_an_underscore_is_saved_and_starts_anew(tmp_path):
    class Learner(Step):
        size: int = None
        most: float = float("inf")
        skip: set[str] = {"a"}  # noqa: RUF012

        def prepare(self):
            self.counts_, self.seen_ = defaultdict(int), {}

        def learn(self, texts):
            self.size_ = self.size or len(texts)
            self.seen_.update(dict.fromkeys(texts))
            self.last_ = texts[-1].encode()
            self.lengths_ = sparse.csc_array(texts.lengths[None])

        def transform(self, texts: Texts) -> Texts:
            known = f"{self.size_}{[*self.seen_]}{self.last_}{self.lengths_.format}"
            return texts.map(lambda t: f"{known}{self.lengths_.sum()}{self.counts_[t]}")

    pipe = reloaded(pipeline(Learner).fit(["x", "y"]), tmp_path)
    assert pipe.transform(["q"]) == ["2['x', 'y']b'y'csc20"]
    assert pipe.graph["habit"].parameters == {"size": None, "most": float("inf"), "skip": {"a"}}
    assert pipe.fit(["z"]).fit(["w"]).transform(["q"]) == ["1['w']b'w'csc10"]


@pytest.mark.parametrize("method", ["prepare", "learn"])
@pytest.mark.parametrize(("name", "advice"), [("n", "n_"), ("_last", "last_"), ("size", "size_")])
def test_fitting_may_set_nothing_else(method, name, advice):
    class Sized(Step):
        size: int = 1

        def transform(self, texts: Texts) -> Texts:
            return texts

    setattr(Sized, method, lambda self, *_: setattr(self, name, 2))
    with pytest.raises(PluginError, match=rf"'habit'.*Write self\.{advice} instead"):
        pipeline(Sized).fit(["a"])


@pytest.mark.parametrize("value", [{}, [], ([],), StandardScaler(), threading.Lock(), [].append])
@pytest.mark.parametrize("name", ["memory", "memory_"])
def test_a_mutable_class_attribute_must_be_a_class_var(name, value):
    with pytest.raises(PluginError, match=f"write `{name}: ClassVar"):
        type("Shared", (type("Mixin", (), {name: value}), Step), {})
    declared = type("Shared", (Step,), {name: value, "__annotations__": {name: ClassVar}})
    assert getattr(declared(), name) is value


def test_a_parameter_may_be_called_name_or_state(tmp_path):
    @reprkit.register("habit")
    class Greet(Step):
        name: str = "you"
        state: str = "well"

        def transform(self, texts: Texts) -> Texts:
            return texts.map(lambda text: f"{text} {self.name}, {self.state}?")

    pipe = reloaded(reprkit.Pipeline({"steps": [{"habit": {"name": "Ada"}}]}), tmp_path)
    assert pipe.set_params(habit__state="ill").transform(["Hi"]) == ["Hi Ada, ill?"]


class LockedMemory:
    def __init__(self):
        self.lock, self.labels = threading.Lock(), {}


class Memorises(Step):
    def __post_init__(self):
        self.memory = LockedMemory()

    def learn(self, texts, labels):
        self.memory.labels.update(zip(texts, labels, strict=True))

    def transform(self, texts: Texts) -> Matrix:
        known = [[self.memory.labels.get(text) == label for label in "ab"] for text in texts]
        return Matrix.of(known, "ab")


def test_a_learner_that_holds_a_lock_is_not_shared_between_folds():
    texts, labels = [f"text {row}" for row in range(200)], random.Random(0).choices("ab", k=200)
    result = reprkit.compare(texts, {"steps": [Memorises()]}, labels=labels, threads=1)
    assert result.entries[0].cv["accuracy"].mean < 0.6


def test_a_learner_needs_parameters_that_can_be_copied():
    class Given(Memorises):
        helper: Any = None

    with pytest.raises(PluginError, match="own copy of the parameters"):
        reprkit.Pipeline({"steps": [Given(helper=LockedMemory())]})


def test_names_must_not_depend_on_the_batch():
    class Bag(Step):
        def transform(self, tokens: Tokens) -> Matrix:
            return Matrix.from_dicts(map(Counter, tokens), sorted({w for d in tokens for w in d}))

    with pytest.raises(PluginError, match="'habit' gave different feature names"):
        pipeline(Bag, shard_size=4).fit_transform(["aa bb", "cc dd", "ee ff"])


class Scales(Step):
    def learn(self, texts):
        self.scaler.partial_fit(texts.lengths[:, None])

    def transform(self, texts: Texts) -> Matrix:
        return Matrix.of(self.scaler.transform(texts.lengths[:, None]), ["length"])


class MadeAtFirst(Scales):
    def __post_init__(self):
        self.scaler = StandardScaler()


class MadeWhenAsked(Scales):
    @cached_property
    def scaler(self):
        return StandardScaler()


class FittedUnderAnotherName(Scales):
    def __post_init__(self):
        self.scaler = StandardScaler()
        self.update = self.scaler.partial_fit

    def learn(self, texts):
        self.update(texts.lengths[:, None])


@pytest.mark.parametrize("step", [MadeAtFirst, MadeWhenAsked, FittedUnderAnotherName])
def test_an_object_fitted_in_place_belongs_to_one_fit(step, tmp_path):
    pipe = pipeline(step).fit(["a", "bbb"])
    for other in clone(pipe), reprkit.Pipeline({"steps": pipe.steps}):
        assert other.fit_transform(["c" * 10, "d" * 20]).tolist() == [[-1], [1]]
    assert pipe.transform(["a"]).tolist() == [[-1]]
    with pytest.raises(ModelError, match="outside its state"):
        pipe.save(tmp_path / "m")
    assert pipe.fit_transform(["ee", "ffff"]).tolist() == [[-1], [1]]


def test_helpers_that_learn_nothing_are_no_state(tmp_path):
    class Helped(Step):
        calls: ClassVar[list] = []

        def __post_init__(self):
            self.lock, self.scaler = threading.Lock(), StandardScaler(with_mean=False)

        def tally(self, texts):
            return len(texts)

        def learn(self, total):
            self.calls.append(total)
            self.total_ = total

        def transform(self, texts: Texts) -> Texts:
            with self.lock:
                return texts.map(lambda _: f"{self.total_}{self.scaler.with_mean}")

    for pipe in pipeline(Helped).fit(["a"]), pipeline(Helped).partial_fit(["a"]):
        assert reloaded(pipe, tmp_path).transform(["q"]) == ["1False"]
    assert Helped.calls == [1, 1]


def test_a_step_without_tallies_may_ask_for_another_pass():
    class Thrice(Step):
        passes_ = 0

        def learn(self, texts):
            self.passes_ += 1
            return ANOTHER_PASS if self.passes_ < 3 else None

        def transform(self, texts: Texts) -> Texts:
            return texts.map(lambda _: str(self.passes_))

    assert pipeline(Thrice).fit_transform(["a"]) == ["3"]


def test_a_step_that_now_fails_is_named_on_loading(tmp_path):
    class Length(Step):
        def transform(self, texts: Texts) -> Matrix:
            return Matrix.of(texts.lengths[:, None], ["length"])

    pipeline(Length).save(tmp_path / "m")
    Length.transform = lambda self, texts: 1 / 0
    with pytest.raises(ModelError, match="'habit' behaves differently"):
        reprkit.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ({"__annotations__": {"learns": int}}, "cannot have a field 'learns'"),
        ({"__annotations__": {"size": "Missing"}}, "Import it at the top"),
        ({"__slots__": ("size",)}, "cannot have slots"),
        ({"__init__": lambda self, **_: None}, "must call super"),
        ({"tally": lambda self, texts: 1}, "needs learn"),
    ],
)
def test_a_class_that_cannot_work_is_refused(body, advice):
    def transform(self, texts: Texts) -> Texts:
        return texts

    with pytest.raises(reprkit.ReprkitError, match=advice):
        pipeline(type("Odd", (Step,), body | {"transform": transform}))


def test_a_subclass_of_count_sees_the_sentences():
    class Openings(Count):
        def terms_of(self, tokens):
            firsts = tokens.ids[tokens.distances == Tokens.APART]
            return Tokens.from_lists([tokens.types.take(firsts)])

    assert pipeline(Openings).fit(["a b. c d"]).steps[-1].terms_ == ["a", "c"]


def test_a_step_is_never_handed_no_documents():
    class Anonymous(Step):
        def transform(self, tokens: Tokens) -> Matrix:
            return Matrix.of(np.stack([[len(words), 1] for words in tokens]))

    pipeline = Pipeline({"steps": [Anonymous(), "normalize"]})
    assert pipeline.transform([]).shape == (0, 2)
    assert pipeline.get_feature_names_out().tolist() == ["0", "1"]


@pytest.mark.parametrize("learner", [False, True])
def test_a_random_step_is_told_that_it_is_random(own_registry, learner):
    @reprkit.register
    class Noise(Step):
        learns = learner

        def learn(self, tokens: Tokens):
            self.size_ = len(tokens)

        def transform(self, tokens: Tokens) -> Matrix:
            return Matrix.of(np.random.default_rng().random((len(tokens), 2)))

    with pytest.raises(reprkit.ModelError, match="'noise' is random"):
        Pipeline({"steps": ["noise"]}).fit(["a"]).save("model")
        reprkit.load("model")
