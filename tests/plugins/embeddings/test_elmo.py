import json
import shutil

import numpy as np
import pytest
from scipy.special import expit

import reprkit
from benchmarks.peers.elmo import write_random_model
from reprkit import InputError, Pipeline
from reprkit.testing import check_step

TEXTS = ["The bank lent. A river bank!", "", "Né " + "long" * 20, "bank"]
SENTENCES = [["The", "bank", "lent"], ["A", "river", "bank"], ["Né", "long" * 20], ["bank"]]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "elmo"


@pytest.fixture(autouse=True)
def weights(folder):
    # So large a spread makes both clips matter.
    return write_random_model(folder, 3, [[1, 4], [3, 5]], cells=7, width=6, spread=4)


def pipeline(folder, *after, **parameters):
    return Pipeline({"steps": [{"elmo": {"path": folder, **parameters}}, *after]})


def word_vector(w, codes):
    embedded = w["char_embed"][([258, *codes[:48], 259] + [260] * 50)[:50]]
    x = []
    for index, size in enumerate((1, 3)):
        kernel = w[f"CNN/W_cnn_{index}"][0]
        found = [np.einsum("ij,ijk", embedded[at : at + size], kernel) for at in range(51 - size)]
        x.extend(np.maximum(np.max(found, axis=0) + w[f"CNN/b_cnn_{index}"], 0))
    for name in ("CNN_high_0", "CNN_high_1"):
        gate = expit(x @ w[f"{name}/W_carry"] + w[f"{name}/b_carry"])
        changed = np.maximum(x @ w[f"{name}/W_transform"] + w[f"{name}/b_transform"], 0)
        x = gate * changed + (1 - gate) * x
    return x @ w["CNN_proj/W_proj"] + w["CNN_proj/b_proj"]


def lstm(w, direction, layer, inputs):
    name = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
    h, c, outputs = np.zeros(6), np.zeros(7), []
    for x in inputs:
        i, j, f, o = (np.append(x, h) @ w[f"{name}/W_0"] + w[f"{name}/B"]).reshape(4, 7)
        c = np.clip(expit(f + 1) * c + expit(i) * np.tanh(j), -3, 3)
        h = np.clip(expit(o) * np.tanh(c) @ w[f"{name}/W_P_0"], -3, 3)
        outputs.append(h)
    return np.array(outputs)


def textbook(w, sentence):
    """The three layers of one sentence, a word and a time step at a time."""
    spellings = [[256], *(list(word.encode()) for word in sentence), [257]]
    words = np.array([word_vector(w, codes) for codes in spellings])
    halves = []
    for direction, order in enumerate((1, -1)):
        first = lstm(w, direction, 0, words[::order])
        halves.append([words, first[::order], (first + lstm(w, direction, 1, first))[::order]])
    return np.concatenate(halves, axis=2)[:, 1:-1]


@pytest.mark.parametrize("layers", ["top", "mean", "all"])
def test_each_sentence_is_read_from_a_zero_state(folder, weights, layers):
    three = np.concatenate([textbook(weights, sentence) for sentence in SENTENCES], axis=1)
    expected = {"top": three[2], "mean": three.mean(axis=0), "all": np.hstack(three)}[layers]
    encoded = pipeline(folder, layers=layers).transform(TEXTS)
    assert list(map(len, encoded)) == [6, 0, 2, 1]
    np.testing.assert_allclose(np.vstack(list(encoded)), expected, rtol=1e-3, atol=1e-3)


def test_many_words_and_sentences_come_out_as_few_do(folder, monkeypatch):
    monkeypatch.setenv("REPRKIT_CACHE_GB", "0")
    texts, pooled = [f"w{row} " * (row % 5) for row in range(400)], pipeline(folder, "pool")
    parts = [pooled.transform(texts[row : row + 100]) for row in range(0, 400, 100)]
    np.testing.assert_allclose(pooled.transform(texts), np.vstack(parts), rtol=1e-3, atol=1e-3)


def test_a_saved_model_holds_the_weights(folder, tmp_path):
    fitted = pipeline(folder, "pool").fit(TEXTS)
    fitted.save(tmp_path / "model")
    expected = fitted.transform(TEXTS)
    shutil.rmtree(folder)
    np.testing.assert_allclose(reprkit.load(tmp_path / "model").transform(TEXTS), expected, 1e-3)


def test_the_published_names_work(folder):
    for file in list(folder.iterdir()):
        file.rename(folder / f"elmo_2x1024_128_2048cnn_1xhighway_{file.name}")
    assert pipeline(folder).transform(TEXTS)[0].shape == (6, 12)


def test_a_wrong_folder_is_an_error(folder):
    options = json.loads((folder / "options.json").read_text())
    options["lstm"]["n_layers"] = 3
    (folder / "options.json").write_text(json.dumps(options))
    with pytest.raises(InputError, match=r"Cell2.* is missing"):
        pipeline(folder).transform(TEXTS)
    (folder / "weights.hdf5").write_bytes((folder / "weights.hdf5").read_bytes()[:999])
    with pytest.raises(InputError, match="holds no whole ELMo model"):
        pipeline(folder).transform(TEXTS)
    shutil.copy(folder / "weights.hdf5", folder / "more_weights.hdf5")
    with pytest.raises(InputError, match=r"has more_weights.hdf5, weights.hdf5"):
        pipeline(folder).transform(TEXTS)
    with pytest.raises(InputError, match=r"options.json, and has none"):
        pipeline(folder / "absent").transform(TEXTS)


def test_conformance(folder):
    write_random_model(folder, 3, [[1, 4], [3, 5]], cells=7, width=6)
    check_step({"elmo": {"path": folder}})
