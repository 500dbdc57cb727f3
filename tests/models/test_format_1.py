"""Models saved in format 1 must open, whole, in every release. Never save these files again."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import reprkit
from reprkit.models import archive

FOLDER = Path(__file__).parent / "format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def same_stemmer(monkeypatch):
    """The probes still run, whichever release is installed."""
    monkeypatch.setattr(archive, "_libraries", lambda _: ())


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_it_gives_what_it_gave(name):
    pipeline, expected = reprkit.load(FOLDER / f"{name}.reprkit"), EXPECTED["models"][name]
    encoded = pipeline.transform(EXPECTED["texts"])
    rows = encoded.toarray() if hasattr(encoded, "toarray") else np.asarray(encoded)
    assert pipeline.get_feature_names_out().tolist() == expected["features"]
    np.testing.assert_allclose(rows, expected["rows"], rtol=1e-4, atol=1e-6)


def test_fitting_in_pieces_goes_on():
    pipeline = reprkit.load(FOLDER / "pieces.reprkit").partial_fit(["a lazy yak"])
    assert "lazy" in set(pipeline.get_feature_names_out()) - set(
        EXPECTED["models"]["pieces"]["features"]
    )


def test_a_plugins_state_gets_the_name_that_the_plugin_now_needs(own_registry):
    @reprkit.register
    class Longest(reprkit.Step):
        def learn(self, tokens: reprkit.Tokens):
            self.most_ = int(tokens.lengths.max())

        def transform(self, tokens: reprkit.Tokens) -> reprkit.Matrix:
            return reprkit.Matrix.of(tokens.lengths[:, None] / self.most_)

    reprkit.Pipeline({"steps": ["longest"]}).fit(["a b c d"]).save("new")
    with zipfile.ZipFile("new") as new, zipfile.ZipFile("old", "w") as old:
        manifest = json.loads(new.read("manifest.json").replace(b'"most_"', b'"most"'))
        old.writestr("manifest.json", json.dumps(manifest | {"format": 1}))
    assert reprkit.load("old").transform(["a"]).tolist() == [[0.25]]
