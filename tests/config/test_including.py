import pytest

from reprkit import ConfigError, Pipeline, ReprkitError, Step, Tokens, register, sweep
from reprkit.config import overridden, read_overrides


@pytest.fixture(autouse=True)
def folder(own_registry, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/clean.yaml").write_text("steps: [lowercase, {include: stop.yaml}]")
    (tmp_path / "parts/stop.yaml").write_text("language: french\nsteps: [stopwords]")


def steps(config):
    return Pipeline(config).resolved_config()["steps"]


def test_an_include_is_the_other_configs_steps_in_place():
    written = {"language": "french", "steps": ["lowercase", "stopwords", "stem", "count"]}
    assert steps({"steps": [{"include": "parts/clean.yaml"}, "stem", "count"]}) == steps(written)


@pytest.mark.parametrize(
    "branch", [{"include": "lsa"}, [{"include": "lsa"}], {"steps": [{"include": "lsa"}]}]
)
def test_a_bundled_config_joins_a_union(branch):
    included, written = ({"union": {"a": ["count"], "b": b}} for b in (branch, steps("lsa")))
    assert steps({"steps": [included]}) == steps({"steps": [written]})


def test_a_variable_may_name_or_hold_an_include():
    named = sweep({"steps": [{"include": "$c"}], "matrix": {"c": ["lsa", "bm25"]}})
    held = sweep({"steps": ["$c"], "matrix": {"c": [{"include": "lsa"}, {"include": "bm25"}]}})
    assert list(held) == ["custom[c=include(lsa)]", "custom[c=include(bm25)]"]
    for found in named, held:
        assert [p.resolved_config()["steps"] for p in found.values()] == [
            steps("lsa"),
            steps("bm25"),
        ]


def test_a_parameter_may_be_called_include():
    @register
    class Only(Step):
        include: str = ""

        def transform(self, tokens: Tokens) -> Tokens:
            return tokens

    assert steps({"steps": [{"only": {"include": "lsa"}}]})[-1] == {"only": {"include": "lsa"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: [{include: b.yaml}]", r"b.yaml:1: a includes itself: a.yaml > b.yaml > a.yaml"),
        ("steps: [{include: thorough}]", "a.yaml:1: thorough is not one chain"),
        ("steps: [{include: lsaa}]", "a.yaml:1: .*Did you mean 'lsa'"),
        ("language: german\nsteps: [{include: parts/stop.yaml}]", "a.yaml:2: stop is for french"),
    ],
)
def test_a_bad_include_names_its_line(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    (tmp_path / "b.yaml").write_text("steps: [{include: a.yaml}]")
    with pytest.raises(ConfigError, match=message):
        Pipeline("a.yaml")


@pytest.mark.parametrize("key", ["svd.dim", "steps.svd.dim", "steps.4.svd.dim"])
def test_a_value_is_overridden_by_any_of_its_keys(key):
    assert Pipeline(overridden("lsa", read_overrides([f"{key}=7"]))).graph["svd"].step.dim == 7
    assert Pipeline("lsa").graph["svd"].step.dim == 100


def test_a_steps_name_reaches_branches_and_sweeps():
    config = overridden("thorough", read_overrides(["count.min_df=3", "matrix.weight=[binary]"]))
    graphs = [pipeline.graph for pipeline in sweep(config).values()]
    assert len(graphs) == 4
    assert {node.step.min_df for graph in graphs for node in graph if node.name == "count"} == {3}


def test_commands_take_set(cli):
    printed = cli("encode", "example", "-c", "count", "--set", "count.max_features=2").stdout
    assert "2 features" in printed
    assert "2 features" in cli("encode", "example", "--set", "count.max_features=2").stdout
    with pytest.raises(ConfigError, match="--set: write each key once"):
        cli("encode", "example", "--set", "count")
    with pytest.raises(ReprkitError, match="fitted already"):
        cli("encode", "example", "-m", "model", "--set", "a=b")
