import io
import json
import random
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import Stemmer

from reprkit import ModelError, Pipeline, ReprkitError, Strings, load
from reprkit.models.state import pack, unpack

TEXTS = ["The foxes were running home.", "Ein Fuchs läuft. 我喜欢茶", "running, not walking home"]
BRANCHES = {"words": ["stopwords", "stem", "ngrams", "tfidf"], "letters": ["char_ngrams", "binary"]}
CONFIG = {"steps": ["lowercase", {"union": BRANCHES}]}


@pytest.fixture
def model(tmp_path):
    Pipeline(CONFIG).fit(TEXTS).save(tmp_path / "m.reprkit")
    return tmp_path / "m.reprkit"


def rewrite(path, change, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)


def test_a_loaded_model_equals_the_saved_one(model):
    fitted, loaded = Pipeline(CONFIG).fit(TEXTS), load(model)
    assert (loaded.transform(TEXTS) != fitted.transform(TEXTS)).nnz == 0
    assert list(loaded.get_feature_names_out()) == list(fitted.get_feature_names_out())
    assert loaded.resolved_config() == fitted.resolved_config()


def test_a_model_holds_no_document(tmp_path):
    texts = ["common words", "common words", "a secret"]
    Pipeline({"steps": [{"count": {"min_df": 2}}, "tfidf"]}).fit(texts).save(tmp_path / "m")
    content = (tmp_path / "m").read_bytes()
    assert b"common" in content
    assert b"secret" not in content
    assert b"common words" not in content


def test_plain_state_survives():
    arrays = {}

    def store(array):
        arrays[str(len(arrays))] = array
        return str(len(arrays) - 1)

    state = {"a": [1, 2.5, None, "x"], 3: (True, {"s", "t"}), ("k", 1): Counter("aab")}
    state["strings"] = Strings.of(["é", ""])
    restored = unpack(json.loads(json.dumps(pack(state, store))), arrays.get)
    assert restored == state
    assert restored["k", 1].most_common(1) == [("a", 2)]


def test_damage_is_noticed_or_harmless(model):
    content, expected = model.read_bytes(), load(model).transform(TEXTS)
    rng, refused = random.Random(5), 0
    for attempt in range(1000):
        damaged = bytearray(content)
        # Half of the flips hit the zip's directory, which no checksum covers.
        place = rng.randrange(len(content) - 1200 if attempt % 4 == 1 else 0, len(content))
        if attempt % 2:
            damaged[place] ^= 1 << rng.randrange(8)
        else:
            del damaged[place:]
        model.write_bytes(damaged)
        try:
            assert (load(model).transform(TEXTS) != expected).nnz == 0
        except ReprkitError:
            refused += 1
    assert 500 < refused < 1000


def test_loading_unpickles_nothing(model, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(pickled := io.BytesIO(), np.array([Trap()], object))
    rewrite(model, lambda _, members: members.update({"arrays/0.npy": pickled.getvalue()}))
    with pytest.raises(ModelError, match="damaged"):
        load(model)
    assert not (tmp_path / "ran").exists()


def test_arrays_in_the_wrong_place_never_reach_a_kernel(model):
    content, rng = model.read_bytes(), random.Random(6)

    def swap(_, members):
        first, second = rng.sample([name for name in members if name.endswith(".npy")], 2)
        members[first] = members[second]

    refused = 0
    for _ in range(60):
        model.write_bytes(content)
        rewrite(model, swap)
        try:
            load(model).transform(TEXTS)
        except ReprkitError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda manifest, _: manifest.update(format=9), "newer format version 9"),
        (lambda _, members: members.update(zeros=bytes(50_000_000)), "would unpack"),
        (
            lambda manifest, _: manifest["plugins"].update(
                soundex={"package": "sounds", "version": "2"}
            ),
            "'soundex' from sounds 2",
        ),
    ],
)
def test_a_model_that_cannot_open_says_why(model, change, words):
    rewrite(model, change, zipfile.ZIP_DEFLATED)
    with pytest.raises(ModelError, match=words):
        load(model)


def test_a_changed_library_is_noticed(model, monkeypatch):
    real = Stemmer.Stemmer
    monkeypatch.setattr(Stemmer, "Stemmer", lambda _, cache: real("porter", cache))
    with pytest.raises(ModelError, match="'stem' behaves differently"):
        load(model)
    assert load(model, check=False).transform(TEXTS).shape[0] == 3


def test_a_missing_file_and_another_kind_of_file(tmp_path):
    with pytest.raises(ModelError, match="cannot be read"):
        load(tmp_path / "absent")
    with pytest.raises(ModelError, match="not a reprkit model"):
        load(__file__)


@pytest.mark.parametrize(("step", "library"), [("stem", "PyStemmer"), ("lemmatize", "simplemma")])
def test_another_release_of_a_stemmer_is_refused(tmp_path, monkeypatch, step, library):
    with monkeypatch.context() as earlier:
        earlier.setattr("importlib.metadata.version", lambda _: "0.9")
        Pipeline({"steps": [step, "count"]}).fit(TEXTS).save(tmp_path / "model")
    with pytest.raises(ModelError, match=f"pip install {library}==0.9`, or fit the model again"):
        load(tmp_path / "model")
    assert load(tmp_path / "model", check=False).transform(TEXTS).nnz
