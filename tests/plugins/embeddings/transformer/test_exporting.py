import json
import shutil
import sys

import numpy as np
import pytest

from reprkit import InputError, ReprkitError

TEXTS = ["river bank", "Loans", "bank " * 30 + "loan"]


@pytest.fixture(autouse=True)
def without_onnx(tiny):
    shutil.rmtree(tiny.folder / "onnx")
    tiny.write("model.safetensors", b"")


def test_an_export_names_its_extra(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ReprkitError, match=r"reprkit\[torch\]"):
        tiny.row("bank")


def test_a_models_own_code_is_refused(tiny):
    tiny.write("config.json", {"model_type": "bert", "auto_map": {"AutoModel": "own.Model"}})
    with pytest.raises(InputError, match="needs code of its own"):
        tiny.row("bank")


def test_an_exported_model_equals_sentence_transformers_and_needs_pytorch_once(tiny, monkeypatch):
    library = pytest.importorskip("sentence_transformers")
    import torch
    import transformers
    from sentence_transformers.sentence_transformer import modules

    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=10, num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(tiny.folder)
    pieces = json.loads((tiny.folder / "tokenizer.json").read_text())["model"]["vocab"]
    tokenizer = transformers.BertTokenizer(vocab=pieces, pad_token="[UNK]", mask_token="[UNK]")
    tokenizer.save_pretrained(tiny.folder)
    parts = [
        modules.Transformer(str(tiny.folder), max_seq_length=12),
        modules.Pooling(8, ["cls", "weightedmean", "max"], include_prompt=False),
        modules.Dense(24, 6, activation_function=torch.nn.GELU()),
        modules.LayerNorm(6),
        modules.Dense(6, 5, bias=False, activation_function=torch.nn.Sigmoid()),
        modules.Normalize(),
    ]
    model = library.SentenceTransformer(
        modules=parts, prompts={"document": "passage: "}, truncate_dim=4
    )
    model.save(str(tiny.folder), create_model_card=False)
    expected = model.encode_document(TEXTS)

    for _ in range(2):
        X = tiny.pipeline(per="document", long="truncate").transform(TEXTS)
        np.testing.assert_allclose(X, expected, atol=1e-4)
        monkeypatch.setitem(sys.modules, "torch", None)
    tiny.write("model.safetensors", b"other weights")
    with pytest.raises(ReprkitError, match=r"reprkit\[torch\]"):
        tiny.row("bank")
