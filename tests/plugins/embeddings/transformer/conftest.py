"""A tiny model whose vectors can be worked out by hand."""

import json

import numpy as np
import onnx
import pytest

from reprkit import Pipeline

PIECES = ["[UNK]", "[CLS]", "[SEP]", "bank", "river", "loan", "##s", "query", "passage", ":"]
TABLE = np.random.default_rng(0).normal(size=(len(PIECES), 5)).astype(np.float32)

# A token's vector is its row of the table, plus the sum of the rows in its window.
NETWORK = """
<ir_version: 8, opset_import: ["" : OPSET]>
tiny (int64[B, T] input_ids, int64[B, T] attention_mask) => (float[B, T, 5] OUTPUT) {
    axis = Constant <value = int64[1] {1}> ()
    rows = Gather (table, input_ids)
    context = ReduceSum (rows, axis)
    hidden = Add (rows, context)
    OUTPUT = MatMul (hidden, mixer)
}
"""
TOKENIZER = {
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


class Tiny:
    def __init__(self, folder):
        self.folder = folder
        self.write("tokenizer.json", TOKENIZER)
        self.write("tokenizer_config.json", {"model_max_length": 1e30})
        self.write("config.json", {"max_position_embeddings": 6})
        self.write_network()

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())

    def write_network(self, mixer=None, output="vectors", opset=17):
        text = NETWORK.replace("OUTPUT", output).replace("OPSET", str(opset))
        network = onnx.parser.parse_model(text)
        for name, array in {"table": TABLE, "mixer": np.eye(5) if mixer is None else mixer}.items():
            network.graph.initializer.append(onnx.numpy_helper.from_array(array.astype("f4"), name))
        self.write("onnx/model.onnx", network.SerializeToString())

    def declare(self, **modules):
        """Write modules.json, and a config for each module after the network."""
        listed = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
        for place, (kind, config) in enumerate(modules.items(), 1):
            listed.append(
                {"path": f"{place}_{kind}", "type": f"sentence_transformers.models.{kind}"}
            )
            self.write(f"{place}_{kind}/config.json", config)
        self.write("modules.json", listed)

    def pipeline(self, *after, **parameters):
        return Pipeline({"steps": [{"transformer": {"path": self.folder, **parameters}}, *after]})

    def row(self, text, **parameters):
        return self.pipeline(per="document", **parameters).transform([text])[0]

    @staticmethod
    def window(pieces):
        """The vectors of one window, given its pieces with spaces between them."""
        rows = TABLE[[PIECES.index(piece) for piece in ("[CLS]", *pieces.split(), "[SEP]")]]
        return rows + rows.sum(axis=0)


@pytest.fixture
def tiny(tmp_path):
    return Tiny(tmp_path / "tiny")
