import json
import pickle
import shutil

import huggingface_hub.errors
import numpy as np
import onnx
import pytest

import reprkit
from reprkit import InputError, Pipeline
from reprkit.experiments.output_folder import OutputFolder
from reprkit.testing import check_step

PIECES = ["[UNK]", "[CLS]", "[SEP]", "bank", "river", "loan", "##s"]
TABLE = np.random.default_rng(0).normal(size=(len(PIECES), 5)).astype(np.float32)
TEXTS = ["river bank", "", "bank loans", "what", "bank " * 9 + "loan"]

# A token's vector is its row of the table, plus the sum of the rows in its window.
NETWORK = """
<ir_version: 8, opset_import: ["" : 17]>
tiny (int64[B, T] input_ids, int64[B, T] attention_mask) => (float[B, T, 5] hidden) {
    axis = Constant <value = int64[1] {1}> ()
    rows = Gather (table, input_ids)
    context = ReduceSum (rows, axis)
    hidden = Add (rows, context)
}
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "tiny"
    (folder / "onnx").mkdir(parents=True)
    network = onnx.parser.parse_model(NETWORK)
    network.graph.initializer.append(onnx.numpy_helper.from_array(TABLE, "table"))
    onnx.save(network, folder / "onnx" / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: index for index, piece in enumerate(PIECES)},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text('{"model_max_length": 1e30}')
    (folder / "config.json").write_text('{"max_position_embeddings": 6}')
    return folder


def pipeline(folder, *after, **parameters):
    return Pipeline({"steps": [{"transformer": {"path": folder, **parameters}}, *after]})


def window(*pieces):
    rows = TABLE[[PIECES.index(piece) for piece in ("[CLS]", *pieces, "[SEP]")]]
    return rows + rows.sum(axis=0)


def test_each_token_gets_a_vector_in_its_context(folder):
    encoded = pipeline(folder).transform(TEXTS)
    assert encoded.tokens[2] == ["[CLS]", "bank", "loan", "##s", "[SEP]"]
    np.testing.assert_allclose(encoded[0], window("river", "bank"), atol=1e-5)
    np.testing.assert_allclose(encoded[2], window("bank", "loan", "##s"), atol=1e-5)
    assert encoded[1].shape == (0, 5)


def test_a_long_document_is_cut_into_windows_and_nothing_is_lost(folder):
    windows = [window(*["bank"] * 3)] * 2 + [window(*["bank"] * 3, "loan")]
    np.testing.assert_allclose(pipeline(folder).transform(TEXTS)[4], np.vstack(windows), atol=1e-5)
    assert len(pipeline(folder, max_length=12).transform(TEXTS)[4]) == 12


def test_a_document_gets_the_mean_whatever_its_batch(folder):
    by_document = pipeline(folder, per="document")
    X = by_document.transform(TEXTS)
    np.testing.assert_allclose(X, pipeline(folder, "pool").transform(TEXTS), atol=1e-5)
    np.testing.assert_allclose(X, [by_document.transform([text])[0] for text in TEXTS], atol=1e-5)
    np.testing.assert_allclose(X[0], window("river", "bank").mean(axis=0), atol=1e-5)
    assert not X[1].any()
    assert pipeline(folder, "normalize", per="document").transform(TEXTS).shape == (5, 5)


@pytest.mark.parametrize("per", ["token", "document"])
def test_a_saved_model_holds_the_network(folder, per, tmp_path):
    after = {"pool": {"method": "tfidf"}} if per == "token" else "normalize"
    fitted = pipeline(folder, after, per=per).fit(TEXTS)
    fitted.save(tmp_path / "model")
    shutil.rmtree(folder)
    for copy in reprkit.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted)):
        assert np.array_equal(copy.transform(TEXTS), fitted.transform(TEXTS))


@pytest.mark.parametrize("name", ["onnx/model.onnx", "tokenizer.json", "config.json"])
def test_a_damaged_file_is_an_error(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:20])
    with pytest.raises(InputError, match="tiny cannot be used"):
        pipeline(folder).transform(TEXTS)


def test_a_folder_without_a_network_is_an_error(folder):
    shutil.rmtree(folder / "onnx")
    with pytest.raises(InputError, match="exported to ONNX"):
        pipeline(folder).transform(TEXTS)


@pytest.mark.parametrize("per", ["token", "document"])
def test_conformance(folder, per):
    check_step({"transformer": {"path": folder, "per": per}})


def test_a_resumed_comparison_notices_a_new_revision_on_the_hub(folder, tmp_path, monkeypatch):
    def download(model, name):
        if not (folder / name).exists():
            raise huggingface_hub.errors.EntryNotFoundError(name)
        return folder / name

    def journal_after_comparing():
        config = {"steps": [{"transformer": {"model": "someone/tiny", "per": "document"}}]}
        reprkit.compare(TEXTS, config, labels=list("aabbb"), folds=2, output=tmp_path / "out")
        return list((tmp_path / "out/.trials").iterdir())

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(OutputFolder, "write", lambda *_: None)
    assert len(journal_after_comparing()) == len(journal_after_comparing()) == 2
    network = onnx.load(folder / "onnx/model.onnx")
    network.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(-TABLE, "table"))
    onnx.save(network, folder / "onnx/model.onnx")
    assert len(journal_after_comparing()) == 4
