import random
import re
from pathlib import Path

import pytest
import yaml

import reprkit
from reprkit import ConfigError, Pipeline, ReprkitError

SWEEP = """\
steps:
  - lowercase
  - stopwords: {language: english, words: &words [no, on], keep: *words}
  - union:
      words: [{ngrams: {min: 1, max: 2}}, {count: {min_df: 1e-3}}, {tfidf: {tf: $tf}}]
      letters: [$letters]
matrix:
  tf: [raw, sublinear]
  letters: {none: [], three: [{char_ngrams: {max: 3}}]}
"""


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "my.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "my.yaml"

    return write


def steps_of(pipeline):
    return pipeline.resolved_config(defaults=False)["steps"]


def test_bridges_are_put_in_and_shown():
    implied = Pipeline({"steps": ["lowercase", "tfidf"]})
    assert (
        steps_of(implied)
        == steps_of(Pipeline("tfidf"))
        == ["lowercase", "tokenize", "count", "tfidf"]
    )


def test_a_step_may_name_what_it_follows():
    implied = ["tokenize", "graph_of_words", "centrality", "tw_idf"]
    assert steps_of(Pipeline({"steps": ["tw_idf"]})) == implied
    assert steps_of(Pipeline({"steps": ["count", "tw_idf"]})) == ["tokenize", "count", "tw_idf"]


def test_scalars_mean_what_their_field_says(config):
    text = """steps:
      - tokenize: {sentences: no}
      - stopwords: {language: no, words: [no, on, null, 007, 1e3, ~], gaps: on, file: null}
      - count: {min_df: 1e-3, max_df: 2, max_features: 1e4}
      - tfidf: {norm: null, base: 2}
    """
    tokenize, stopwords, count, tfidf = Pipeline(config(text)).steps
    assert (tokenize.sentences, stopwords.gaps, stopwords.file) == (False, True, None)
    assert (stopwords.language, stopwords.words) == ("no", ["no", "on", "null", "007", "1e3", "~"])
    assert repr([count.min_df, count.max_df, count.max_features]) == "[0.001, 2, 10000]"
    assert (tfidf.norm, tfidf.base) == (None, 2)


def test_a_path_is_relative_to_its_config(config, tmp_path):
    (tmp_path / "stops.txt").write_text("fox")
    pipeline = Pipeline(config("\ufeffsteps:\r\n- stopwords: {file: stops.txt}\r\n"))
    assert pipeline.transform(["red fox"]) == [["red"]]


def test_a_sweep_gives_every_combination(config):
    pipelines = reprkit.sweep(config(SWEEP))
    assert list(pipelines) == [
        f"my[tf={tf},letters={letters}]"
        for tf in ("raw", "sublinear")
        for letters in ("none", "three")
    ]
    branches = steps_of(pipelines["my[tf=sublinear,letters=three]"])[-1]["union"]
    assert branches["words"][-1] == {"tfidf": {"tf": "sublinear"}}
    assert branches["letters"] == [{"char_ngrams": {"max": 3}}, "count"]
    with pytest.raises(ConfigError, match="sweep of 4"):
        Pipeline(config(SWEEP))


def test_a_variable_that_one_choice_uses_does_not_multiply_the_others():
    matrix = {"weight": {"plain": "binary", "idf": {"tfidf": {"tf": "$tf"}}}, "tf": ["raw", "max"]}
    names = list(reprkit.sweep({"name": "s", "steps": ["$weight"], "matrix": matrix}))
    assert names == ["s[weight=plain]", "s[weight=idf,tf=raw]", "s[weight=idf,tf=max]"]


def test_a_resolved_config_reads_back_the_same(config):
    for pipeline in reprkit.sweep(config(SWEEP)).values():
        resolved = pipeline.resolved_config()
        assert (
            Pipeline(config(yaml.safe_dump(resolved, sort_keys=False))).resolved_config()
            == resolved
        )


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("steps:\n- lowercase\n- tokenise", 3, "Did you mean 'tokenize'"),
        ("steps:\n- count:\n    min_fd: 2", 3, "Did you mean 'min_df'"),
        ("steps:\n- count:\n    order: frequency\n    min_df: many", 4, "whole number.*'many'"),
        ("steps:\n- tfidf:\n    tf: sublinaer", 3, "Did you mean 'sublinear'"),
        ("steps:\n- stopwords:\n    words:\n    - a\n    - [b]", 5, "holds a list"),
        ("steps:\n- count:\n    min_df: 2\n    min_df: 3", 4, "duplicate key 'min_df'.*:3"),
        ("steps:\n- count\n- tfidf\n- stem", 4, "Move it before 'count'"),
        ("steps:\n- stem\n- tokenize", 3, "takes Texts"),
        ("steps:\n- count:\n  min_df: 2", 2, "Indent"),
        ("steps:\n- count: 2", 2, "parameter: value"),
        ("steps:\n- count: {max_df: 1}", 2, "ambiguous"),
        ("name: a\nstep: [count]", 2, "Did you mean 'steps'"),
        ("steps: count", 1, "must be a list"),
        ("steps: []", 1, "empty"),
        ("- count", 1, "is a map"),
        ("", 1, "is a map"),
        ("steps:\n\t- count", 2, "spaces"),
        ("steps: [count]\n---\nsteps: [stem]", 2, "second document"),
        ("steps: [!!python/name:os.getcwd '']", 1, "tags"),
        ("steps: &a [*a]", 1, "define &a"),
        ("steps:\n- union:\n    a: [count]\n    b: [tfdif]", 4, "tfidf"),
        ("steps: [$a]\nmatrix:\n  a: [count]\n  b: [1]", 4, "no step uses it"),
        ("steps: [$ab]\nmatrix:\n  abc: [count]", 1, "Did you mean 'abc'"),
        ("steps: [$a]\nmatrix:\n  a:\n  - count\n  - cuont", 5, "Did you mean 'count'"),
        ("steps: [$a]\nmatrix:\n  a: count", 3, "list of one or more"),
        ("steps: [$a]\nmatrix:\n  a: [[$a]]", 3, "refer to itself"),
        (b"steps:\n- stopwords: {words: [caf\xe9]}", 2, "UTF-8"),
    ],
)
def test_a_mistake_names_its_line_and_a_way_out(config, text, line, words):
    path = config(text)
    with pytest.raises(ReprkitError, match=f"^{re.escape(str(path))}:{line}: .*{words}"):
        reprkit.sweep(path)


def laughs():
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))
    return "\n".join(["a0: &a0 [x]", *levels])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (laughs, "aliases expanded"),
        (lambda: "steps: " + "[" * 100_000, "nest"),
        (lambda: "steps: " + "[" * 50 + "]" * 50, "nested more than 40"),
        (lambda: "#" * 5_000_000, "may hold 4,000,000 bytes"),
        (
            lambda: "steps: [count]\nmatrix: " + str({f"v{n}": [1, 2] for n in range(60)}),
            "limit is 1,000",
        ),
    ],
)
def test_limits(config, make, words):
    with pytest.raises(ConfigError, match=words):
        reprkit.sweep(config(make()))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("tfdif", "Did you mean 'tfidf'"),
        (Path("absent.yaml"), "neither a file"),
        (["count"], "steps"),
        ({"steps": ["stem", {"count": {"min_df": "2"}}]}, r"steps\[1\]: count: min_df must be"),
        ({"steps": [{"stopwords": {"words": [False]}}]}, "holds False"),
        ({"steps": [{"ngrams": {"max": True}}]}, "whole number"),
    ],
)
def test_mistakes_in_python(source, words):
    with pytest.raises(ConfigError, match=words):
        Pipeline(source)


def test_a_mangled_config_is_read_or_refused(config):
    rng = random.Random(4)
    junk = [
        *"{}[]:,-&*$!'\"#?|>%\n\t\0é",
        "null",
        "1e999",
        "9" * 40,
        "union",
        "<<: ",
        "self",
        "nan",
    ]
    outcomes = set()
    for _ in range(1000):
        pieces = re.findall(r"\w+|\W", SWEEP)
        for _ in range(rng.randint(1, 3)):
            pieces[rng.randrange(len(pieces))] = rng.choice(
                [rng.choice(junk), rng.choice(pieces), ""]
            )
        try:
            outcomes.add(bool(reprkit.sweep(config("".join(pieces)))))
        except ConfigError as error:
            outcomes.add("my.yaml:" in str(error) and "placed")
    assert outcomes == {True, "placed"}


def test_built_steps_are_a_config_too():
    union = {"union": {"words": ["count"], "pairs": [{"ngrams": {"min": 2}}, "count"]}}
    first = Pipeline({"steps": ["lowercase", union]})
    second = Pipeline({"steps": first.steps})
    assert second.resolved_config() == first.resolved_config()
    assert list(second.fit(["A b"]).get_feature_names_out()) == ["words:a", "words:b", "pairs:a b"]
    assert not first.graph["union__words__count"].state


def test_an_empty_name_leaves_that_of_the_file(tmp_path):
    (tmp_path / "mine.yaml").write_text("name:\nsteps: [count]")
    assert Pipeline(tmp_path / "mine.yaml").name == "mine"


def test_an_empty_name_is_not_the_working_folder():
    with pytest.raises(ConfigError, match="neither a file nor a bundled config"):
        Pipeline("")
