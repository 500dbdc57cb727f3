import math
import re
import typing

import pytest
from sklearn.utils import murmurhash3_32

from reprkit import Pipeline, Tokens, registry
from reprkit.steps import parameters_of


def explained(config, document, corpus):
    labels = [row % 2 for row in range(len(corpus))]
    graph = Pipeline({"steps": [config]}).fit(corpus, labels).graph
    *_, node = graph
    before = graph.until(node.before).apply(Tokens.from_lists([document]))
    after = node.apply(before)
    return *node.step.explain(before, after), after


@pytest.mark.parametrize(
    "config", ["tfidf", "bm25", "smart", "log_entropy", "nb_ratio", "class_entropy"]
)
def test_the_numbers_of_a_weight_multiply_out_to_it(documents, config):
    formula, notes, after = explained(config, documents[1], documents)
    assert notes.keys() == set(documents[1])
    for word, note in notes.items():
        local, weight, *divisor = map(float, re.split("[×/]", note.partition(",")[0]))
        expected = after[0][list(after.names).index(word)]
        assert local * weight / math.prod(divisor) == pytest.approx(expected, rel=2e-3)
        assert bool(divisor) == ("norm" in formula)


def choices(step, parameter):
    annotation = parameters_of(registry().steps[step])[parameter].annotation
    literal = (
        annotation if typing.get_origin(annotation) is typing.Literal else annotation.__args__[0]
    )
    return typing.get_args(literal)


FUNCTIONS = {"ln": math.log, "log2": math.log2, "log10": math.log10}
WITH_FORMULAS = [
    *({"tfidf": {"tf": tf}} for tf in choices("tfidf", "tf")),
    *({"tfidf": {"idf": idf}} for idf in choices("tfidf", "idf")),
    *({"tfidf": {"dialect": name, "tf": "log1p"}} for name in choices("tfidf", "dialect")),
    *({"smart": {"code": code}} for code in ["nfc", "ltn", "Lpc", "dnn"]),
    *(
        {"bm25": {"variant": variant, "absent": absent}}
        for variant in choices("bm25", "variant")
        for absent in choices("bm25", "absent")
    ),
]


@pytest.mark.parametrize("config", WITH_FORMULAS, ids=str)
def test_the_formula_with_the_numbers_shown_gives_the_real_output(documents, config):
    document = [*documents[1], *documents[2], "unseen"]
    pipeline = Pipeline({"steps": [config]}).fit(documents)
    stage = pipeline.explain(document).stages[-1]
    product, *lines = stage.rule.replace("×", "*").splitlines()
    weights = {}
    for word, note in stage.notes.items():
        numbers = dict(FUNCTIONS)
        for line in [*note.split(", from ")[1:], *reversed(lines)]:
            numbers |= eval(f"dict({line})", numbers)
        assert numbers.get("N", len(documents)) == len(documents)
        assert numbers.get("df") in (None, sum(word in other for other in documents))
        weights[word] = numbers["tf"] * numbers["idf"]
    norm = math.hypot(*weights.values()) if "l2 norm" in product else 1
    row = dict(
        zip(
            pipeline.get_feature_names_out(),
            pipeline.transform([document]).toarray()[0],
            strict=True,
        )
    )
    assert weights.keys() == set(document) - {"unseen"}
    assert {w: row[w] * norm for w in weights} == pytest.approx(weights, rel=1e-5)


@pytest.mark.parametrize("config", ["frequency", "normalize", {"normalize": {"norm": "l1"}}])
def test_a_quotient_works_out(documents, config):
    stage = Pipeline({"steps": [config]}).fit(documents).explain([*documents[1], "new"]).stages[-1]
    assert {w: eval(note) for w, note in stage.notes.items()} == pytest.approx(stage.values, 2e-3)


def test_hashing_names_each_word_s_column():
    notes = explained("hashing", ["fox", "hen", "fox"], [["a"]])[1]
    assert notes == {word: f"column {abs(murmurhash3_32(word)) % 2**20}" for word in ["fox", "hen"]}


def test_select_gives_the_scores_of_dropped_features_too():
    notes = explained({"select": {"score": "df", "keep": 1}}, ["a", "b"], [["a", "b"], ["a"]])[1]
    assert notes == {"a": "df 2", "b": "df 1"}
