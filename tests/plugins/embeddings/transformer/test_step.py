import json
import pickle
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import reprkit
from reprkit import ConfigError, InputError, Matrix, Strings, Texts
from reprkit.testing import check_step
from reprkit_plugins.embeddings.transformer.encoder import Encoder
from reprkit_plugins.embeddings.transformer.step import Transformer, _require_readable

TEXTS = ["river bank", "", "bank loans", "what", "bank " * 9 + "loan"]
CHINESE = ["房间很干净", "服务太差了", "位置非常不错 bank", "早餐一般"]
assert_close = partial(np.testing.assert_allclose, atol=1e-5)


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    """Or a second result would be the first one."""
    monkeypatch.setenv("REPRKIT_CACHE_GB", "0")


def prepared(tiny, **parameters):
    step = Transformer(path=tiny.folder, **parameters)
    step.prepare()
    return step


def test_each_token_gets_a_vector_in_its_context(tiny):
    encoded = tiny.pipeline().transform(TEXTS)
    assert encoded.tokens[2] == ["[CLS]", "bank", "loan", "##s", "[SEP]"]
    assert_close(encoded[0], tiny.window("river bank"))
    assert_close(encoded[2], tiny.window("bank loan ##s"))
    assert encoded[1].shape == (0, 5)


def test_a_long_document_is_cut_into_windows_unless_it_is_truncated(tiny):
    windows = [tiny.window("bank " * 3)] * 2 + [tiny.window("bank " * 3 + "loan")]
    assert_close(tiny.pipeline().transform(TEXTS)[4], np.vstack(windows))
    assert len(tiny.pipeline(max_length=12).transform(TEXTS)[4]) == 12
    assert_close(tiny.pipeline(long="truncate").transform(TEXTS)[4], tiny.window("bank " * 4))


@pytest.mark.parametrize(
    ("file", "content", "length"),
    [
        ("sentence_bert_config.json", {"max_seq_length": 8}, 8),
        ("tokenizer_config.json", {"model_max_length": 5}, 5),
        ("config.json", {"max_position_embeddings": 9, "model_type": "xlm-roberta"}, 7),
        ("config.json", {}, 512),
    ],
)
def test_the_length_is_the_models_own(tiny, file, content, length):
    tiny.write(file, content)
    assert len(tiny.pipeline(long="truncate").transform(["bank " * 600])[0]) == length


def test_a_document_gets_the_mean_whatever_its_batch(tiny):
    X = tiny.pipeline(per="document").transform(TEXTS)
    assert_close(X, tiny.pipeline("pool").transform(TEXTS))
    assert_close(X, list(map(tiny.row, TEXTS)))
    assert_close(X[0], tiny.window("river bank").mean(axis=0))
    assert not X[1].any()


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode": "cls"}, lambda x: x[0]),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode": "weightedmean"}, lambda x: [1, 2, 3, 4] @ x / 10),
        ({"pooling_mode_mean_sqrt_len_tokens": True}, lambda x: x.sum(axis=0) / 2),
        ({"pooling_mode": ["max", "mean"]}, lambda x: np.append(x.max(axis=0), x.mean(axis=0))),
    ],
)
def test_the_pooling_is_the_models_own_unless_it_is_set(tiny, config, pool):
    tiny.declare(Pooling=config)
    assert_close(tiny.row("river bank"), pool(tiny.window("river bank")))
    X = tiny.pipeline(pooling="max").transform(["river bank"])
    assert_close(X[0], tiny.window("river bank").max(axis=0))


def test_windows_are_joined_before_the_last_layers(tiny):
    weight, bias = np.arange(15, dtype="f4").reshape(3, 5) / 99, np.ones(3, "f4") / 9
    dense = {"activation_function": "torch.nn.modules.activation.Tanh"}
    tiny.declare(Pooling={"pooling_mode": "cls"}, Dense=dense, Normalize={})
    tensors = {"linear.weight": weight, "linear.bias": bias}
    tiny.write("2_Dense/model.safetensors", safetensors.numpy.save(tensors))
    first, second = tiny.window("river bank"), tiny.window("loan loan ##s")
    expected = np.tanh(weight @ (4 * first[0] + 5 * second[0]) / 9 + bias)
    assert_close(tiny.row("river bank loan loans"), expected / np.linalg.norm(expected))
    assert not tiny.row("").any()
    tiny.declare(Pooling={"pooling_mode": "max"})
    assert_close(tiny.row("river bank loan loans"), np.vstack([first, second]).max(axis=0))


@pytest.mark.parametrize(
    ("modules", "named"),
    [
        ({"Pooling": {"pooling_mode": "median"}}, "pooling median"),
        ({"Pooling": {}, "LSTM": {}}, "models.LSTM"),
        ({"Pooling": {}, "Dense": {"use_residual": True}}, "use_residual"),
        ({"Pooling": {}, "Dense": {"activation_function": "os.Tanh"}}, "activation os.Tanh"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(tiny, modules, named):
    tiny.declare(**modules)
    tensors = {"linear.weight": np.eye(5, dtype="f4")}
    tiny.write("2_Dense/model.safetensors", safetensors.numpy.save(tensors))
    with pytest.raises(InputError, match=f"{named}.* is not supported"):
        tiny.row("bank")


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (
            "config_sentence_transformers.json",
            {"prompts": {"query": "query: ", "passage": "passage: "}},
        ),
        ("README.md", b'Each input text should start with "query: " or "passage: ".'),
    ],
)
def test_every_window_gets_the_models_own_prompt(tiny, file, content):
    tiny.write(file, content)
    step, texts = prepared(tiny), Texts(["river bank loan", ""])
    documents = [tiny.window("passage : river"), tiny.window("passage : bank loan")]
    assert_close(step.transform(texts)[0], np.vstack(documents))
    assert len(step.transform(texts)[1]) == 0
    assert_close(step.transform_queries(Texts(["bank"]))[0], tiny.window("query : bank"))
    assert_close(tiny.row("bank", symmetric=True), tiny.window("query : bank").mean(axis=0))
    step = prepared(tiny, prompt="", query_prompt="loan ")
    assert_close(step.transform(texts)[0], tiny.window("river bank loan"))
    assert_close(step.transform_queries(Texts(["bank"]))[0], tiny.window("loan bank"))
    with pytest.raises(ConfigError, match="no room for words"):
        tiny.row("bank", max_length=4)


def test_a_model_may_leave_its_prompt_out_of_the_mean_and_ask_for_lower_case(tiny):
    tiny.declare(Pooling={"include_prompt": False})
    tiny.write("sentence_bert_config.json", {"do_lower_case": True})
    assert_close(tiny.row("BANK", prompt="Query: "), tiny.window("query : bank")[3:].mean(axis=0))


@pytest.mark.parametrize("per", ["token", "document"])
def test_unknown_pieces_are_counted_and_an_unreadable_corpus_is_refused(tiny, per):
    step = prepared(tiny, per=per)
    assert (
        step.transform(Texts(TEXTS + CHINESE)).unknown_counts.tolist() == [0, 0, 0, 1, 0] + [1] * 4
    )
    with pytest.raises(InputError, match=r"cannot read 4 of 5 texts.*paraphrase-multilingual"):
        step.transform(Texts([*CHINESE, "bank"]))
    for texts in CHINESE[:1], ["👍", "🎉"]:
        assert step.transform(Texts(texts)).unknown_counts.all()


def test_a_script_that_is_spelled_letter_by_letter_is_not_read():
    texts = ["Сегодня в нашем городе была очень хорошая и тёплая погода"] * 2

    def encoded(tokens):
        return Matrix(
            np.zeros(2), None, np.arange(3), Strings.of("x"), np.full(2, tokens), np.zeros(2)
        )

    _require_readable(texts, encoded(13))
    with pytest.raises(InputError, match="cannot read 2 of 2"):
        _require_readable(texts, encoded(49))


def test_the_language_chooses_among_models(tiny, tmp_path):
    french = shutil.copytree(tiny.folder, tmp_path / "french")
    tiny.write_network(-np.eye(5))
    models = {"fr": str(french), "other": str(tiny.folder)}
    for language, sign in ("French", 1), ("de", -1):
        step = Transformer(model=models, language=language)
        step.prepare()
        assert_close(step.transform(Texts(["bank"]))[0], sign * tiny.window("bank"))
    with pytest.raises(ConfigError, match="none for the language english"):
        Transformer(model={"fr": "camembert"})


@pytest.mark.parametrize("opset", [13, 20])
def test_int8_is_close_and_a_row_does_not_depend_on_its_batch(tiny, opset):
    tiny.write_network(np.random.default_rng(1).normal(size=(5, 5)), opset=opset)
    texts = ["river bank", "loan loan", "bank bank", "loans"]
    X, exact = (
        tiny.pipeline(per="document", precision=p).transform(texts) for p in ("int8", "float32")
    )
    assert 1e-4 < abs(X - exact).max() < 0.02 * abs(exact).max()
    assert np.array_equal(X, [tiny.row(text, precision="int8") for text in texts])


@pytest.mark.parametrize("per", ["token", "document"])
def test_a_text_is_encoded_once_for_each_prompt(tiny, per, monkeypatch):
    monkeypatch.setenv("REPRKIT_CACHE_GB", "1")
    cut, seen = Encoder._cut, []
    monkeypatch.setattr(Encoder, "_cut", lambda s, t, p: seen.extend(t) or cut(s, t, p))
    first = prepared(tiny, per=per, query_prompt="query: ")
    again = prepared(tiny, per=per, language="french")
    expected = first.transform(Texts(TEXTS))
    for row, found in enumerate(again.transform_queries(Texts(TEXTS[::-1]))):
        assert np.array_equal(found, expected[-1 - row])
    assert seen == TEXTS
    first.transform_queries(Texts(["what"]))
    tiny.write_network(-np.eye(5))
    assert_close(prepared(tiny, per=per).transform(Texts(["what"]))[0], -expected[3])
    assert seen == [*TEXTS, "what", "what"]


@pytest.mark.parametrize("per", ["token", "document"])
def test_a_saved_model_holds_the_network_and_its_settings(tiny, per, tmp_path):
    tiny.declare(Pooling={"pooling_mode": "cls"}, Normalize={})
    after = {"pool": {"method": "tfidf"}} if per == "token" else "normalize"
    fitted = tiny.pipeline(after, per=per, prompt="query: ").fit(TEXTS)
    fitted.save(tmp_path / "model")
    shutil.rmtree(tiny.folder)
    for copy in reprkit.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted)):
        assert np.array_equal(copy.transform(TEXTS), fitted.transform(TEXTS))


@pytest.mark.parametrize("name", ["documents", "tokens"])
def test_a_model_of_format_1_keeps_its_numbers(name):
    folder = Path(__file__).parent / "format-1"  # never save these files again
    expected = json.loads((folder / "expected.json").read_text())
    model = reprkit.load(folder / f"{name}.reprkit")
    assert_close(model.transform(expected["texts"]), expected["models"][name])
    assert model.transform(CHINESE).all()


@pytest.mark.parametrize("name", ["onnx/model.onnx", "tokenizer.json", "config.json"])
def test_a_damaged_file_is_an_error(tiny, name):
    tiny.write(name, (tiny.folder / name).read_bytes()[:20])
    with pytest.raises(InputError, match=r"tiny cannot be used: .*damaged"):
        tiny.row("bank")


def test_a_folder_without_an_encoder_is_an_error(tiny):
    tiny.write_network(output="logits")
    with pytest.raises(InputError, match="gives predictions, and not vectors"):
        tiny.row("bank")
    shutil.rmtree(tiny.folder / "onnx")
    with pytest.raises(InputError, match="nor weights to export"):
        tiny.row("bank")
    shutil.rmtree(tiny.folder)
    with pytest.raises(InputError, match="tiny is not a folder"):
        tiny.row("bank")


@pytest.mark.parametrize("per", ["token", "document"])
def test_conformance(tiny, per):
    check_step({"transformer": {"path": tiny.folder, "per": per}})
