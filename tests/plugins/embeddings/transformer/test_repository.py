"""Models by name, from a stand-in for Hugging Face."""

import shutil
from types import SimpleNamespace

import huggingface_hub.errors
import numpy as np
import pytest

import reprkit
from reprkit import InputError, Texts
from reprkit.experiments.output_folder import OutputFolder
from reprkit_plugins.embeddings.transformer.step import Transformer


class Hub:
    def __init__(self, folder):
        self.folder, self.newest, self.failing = folder, {}, set()

    def publish(self, name, commit, model):
        shutil.copytree(model.folder, self.folder / commit)
        self.newest[name] = commit

    def model_info(self, name, revision=None, **_):
        if "listing" in self.failing or name not in self.newest:
            raise ConnectionError("no answer")
        folder = self.folder / (revision or self.newest[name])
        files = [file.relative_to(folder).as_posix() for file in folder.rglob("*.*")]
        return SimpleNamespace(
            sha=folder.name, siblings=[SimpleNamespace(rfilename=f) for f in files]
        )

    def hf_hub_download(self, _, name, revision):
        if name in self.failing:
            raise huggingface_hub.errors.LocalEntryNotFoundError("no answer")
        return self.folder / revision / name


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    hub.publish("someone/tiny", "first", tiny)
    for name in ("model_info", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, name, getattr(hub, name))
    return hub


def prepared(model="someone/tiny", **parameters):
    step = Transformer(model=model, per="document", **parameters)
    step.prepare()
    return step


def test_one_revision_is_read_and_recorded(hub, tiny):
    tiny.write_network(-np.eye(5))
    hub.publish("someone/tiny", "second", tiny)
    newest, pinned = prepared(), prepared(revision="first")
    assert (newest.revisions_, pinned.revisions_) == (
        {"someone/tiny": "second"},
        {"someone/tiny": "first"},
    )
    assert np.array_equal(
        newest.transform(Texts(["bank"]))[0], -pinned.transform(Texts(["bank"]))[0]
    )


def test_a_failed_connection_is_not_an_absent_file(hub):
    hub.failing = {"listing"}
    with pytest.raises(InputError, match="Hugging Face does not give it: no answer"):
        prepared()
    hub.failing = {"config.json"}
    with pytest.raises(InputError, match=r"config.json of someone/tiny cannot be downloaded"):
        prepared()
    hub.failing = {"listing"}  # offline, after a first use
    assert prepared().length_ == 6


def test_an_export_for_javascript_takes_the_settings_of_its_original(hub, tiny):
    for library in ("transformers.js", "transformers"):
        card = f"---\nbase_model: someone/tiny\nlibrary_name: {library}\n---\n"
        tiny.write("README.md", card.encode())
        hub.publish(f"other/{library}", library, tiny)
    tiny.declare(Pooling={"pooling_mode": "cls"})
    tiny.write("sentence_bert_config.json", {"max_seq_length": 5})
    hub.publish("someone/tiny", "second", tiny)
    step = prepared("other/transformers.js")
    assert step.length_ == 5
    assert step.revisions_ == {"other/transformers.js": "transformers.js", "someone/tiny": "second"}
    np.testing.assert_allclose(step.transform(Texts(["bank"]))[0], tiny.window("bank")[0], 1e-5)
    assert prepared("other/transformers").length_ == 6  # it was tuned from that model


def test_a_resumed_comparison_notices_a_new_revision(hub, tiny, tmp_path, monkeypatch):
    def reused():
        config = {"steps": [{"transformer": {"model": "someone/tiny", "per": "document"}}]}
        texts, output = ["river bank", "", "bank loans", "what", "loan"], tmp_path / "out"
        return reprkit.compare(texts, config, labels=list("aabbb"), folds=2, output=output).reused

    monkeypatch.setattr(OutputFolder, "write", lambda *_: None)
    assert [reused(), reused()] == [0, 2]
    tiny.write_network(-np.eye(5))
    hub.publish("someone/tiny", "second", tiny)
    assert reused() == 0
