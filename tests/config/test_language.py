import pytest

import reprkit
from reprkit import ConfigError, Pipeline, Step, Tokens
from reprkit.config import read_graphs

FRENCH, GERMAN = {"stopwords": {"language": "fr"}}, {"stopwords": {"language": "de"}}


def languages(steps, corpus=None, **keys):
    (graph,) = read_graphs({"steps": steps, **keys}, corpus).values()
    return [node.parameters["language"] for node in graph if "language" in node.parameters]


def test_french_stop_words_are_followed_by_french_stems():
    pipeline = Pipeline({"steps": ["lowercase", FRENCH, "stem"]})
    assert pipeline.transform(["Les chevaux mangeaient"]) == [["cheval", "mang"]]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["lowercase", "stopwords", {"stem": {"language": "tr"}}], ["turkish", "turkish", "tr"]),
        (["stopwords", {"stem": {"language": "porter"}}], ["english", "porter"]),
        (["stopwords", FRENCH], [None, "fr"]),
        ([GERMAN, FRENCH, "stem"], ["de", "fr", "german"]),
        ([{"stopwords": {"words": ["x"]}}, {"stem": {"language": "fr"}}], [None, "fr"]),
        ([{"lowercase": {"language": None}}, FRENCH], [None, "fr"]),
        ([FRENCH, {"stem": {"language": "english"}}], ["fr", "english"]),
        (["lowercase", {"union": {"a": [FRENCH], "b": ["stem"]}}], ["french", "fr", "french"]),
        (
            ["lowercase", {"union": {"a": [FRENCH, "stem"], "b": {"steps": [GERMAN, "stem"]}}}],
            [None, "fr", "french", "de", "german"],
        ),
    ],
)
def test_a_named_language_holds_for_the_others_and_is_recorded(steps, expected):
    assert languages(steps) == expected
    for defaults in True, False:
        assert languages(Pipeline({"steps": steps}).resolved_config(defaults)["steps"]) == expected


def test_the_config_comes_before_its_steps_and_they_before_the_corpus(tmp_path):
    assert languages([GERMAN, "stem"], "italian", language="es") == ["de", "spanish"]
    assert languages([GERMAN, "stem"], "italian") == ["de", "german"]
    assert languages(["stopwords", "stem"], "it") == ["italian", "italian"]
    (tmp_path / "c.yaml").write_text("language: no\nsteps: [stem]")
    assert Pipeline(tmp_path / "c.yaml").resolved_config()["steps"][1]["stem"] == {
        "language": "norwegian"
    }


def test_a_step_with_nothing_for_the_corpus_is_left_out_in_words(caplog):
    config = {
        "steps": ["lowercase", "stopwords", "stem", "$end"],
        "matrix": {"end": ["tfidf", "bm25"]},
    }
    for graph in read_graphs(config, "japanese").values():
        assert list(graph.nodes)[:4] == ["lowercase", "tokenize", "stopwords", "count"]
    assert caplog.messages == ["The step 'stem' has nothing for japanese, so it is left out."]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"language": "ja", "steps": ["stem"]}, "stem: the language japanese.* from its chain"),
        ({"language": "frnch", "steps": ["stem"]}, "Did you mean 'french'"),
        ({"language": "fr", "steps": [{"stem": {"lang": 1}}]}, "no parameter 'lang'"),
    ],
)
def test_mistakes_are_named(config, message):
    with pytest.raises(ConfigError, match=message):
        Pipeline(config)


def test_a_plugins_step_takes_part_in_its_own_spelling(own_registry):
    @reprkit.register
    class Spell(Step):
        language: str = "en"

        def transform(self, tokens: Tokens) -> Tokens:
            return tokens

    assert languages(["spell"], language="French") == ["fr"]
    assert languages([{"spell": {"language": "de"}}, "stem"]) == ["de", "german"]
    assert languages([{"spell": {"language": "python"}}, "stem"]) == ["python", "english"]
