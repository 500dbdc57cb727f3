import json
import tempfile

import numpy as np
import pytest

from reprkit import InputError, Pipeline, ReprkitError, Strings, Tally, memory, open_corpus


@pytest.mark.parametrize("threads", [1, 3])
def test_files_and_generators(config, threads, folder, mixed_texts, labels, assert_as_in_memory):
    pipeline = Pipeline(config, threads=threads, shard_size=1500)
    assert_as_in_memory(pipeline, pipeline.fit_transform(open_corpus(folder)))
    assert_as_in_memory(pipeline, pipeline.fit_transform(iter(mixed_texts), iter(labels)))
    assert_as_in_memory(pipeline, pipeline.fit(mixed_texts, labels).transform(iter(mixed_texts)))


@pytest.mark.parametrize("step", ["my_twice", "my_longest"])
def test_a_generator_serves_any_step(step, mixed_texts, assert_as_in_memory):
    pipeline = Pipeline({"steps": [step]}, shard_size=1500)
    assert_as_in_memory(pipeline, pipeline.fit_transform(iter(mixed_texts)))


def test_standard_input_serves_every_pass(command):
    done = command("encode", "-", "-c", "tfidf", "-o", "x.jsonl", input="a b\nb c\n")
    assert "2 documents, 3 features" in done.stdout


def test_a_used_up_generator_is_an_error(mixed_texts):
    texts = iter(mixed_texts)
    pipeline = Pipeline().fit(texts)
    with pytest.raises(InputError, match="used up"):
        pipeline.fit(texts)


def test_no_labels_in_any_file(folder):
    with pytest.raises(InputError, match="'nb_ratio' learns from labels, and there are none"):
        Pipeline({"steps": ["nb_ratio"]}).fit(open_corpus(folder / "0.jsonl"))


def test_a_step_that_needs_the_whole_corpus_says_so_before_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 1 << 28)
    with (tmp_path / "big.jsonl").open("wb") as file:
        file.truncate(1 << 30)  # no reader would take this
    with pytest.raises(ReprkitError, match="'my_longest' needs the whole corpus"):
        Pipeline({"steps": ["my_longest"]}).fit(open_corpus(tmp_path / "big.jsonl"))


def test_and_stops_a_stream_of_unknown_size(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10_000)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    texts = iter(["a b c"] * 100_000)
    with pytest.raises(ReprkitError, match="'my_longest' needs the whole corpus"):
        Pipeline({"steps": ["my_longest"]}, shard_size=1000, threads=1).fit(texts)
    assert next(texts)


def test_no_room_for_the_spool(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(ReprkitError, match="Set TMPDIR"):
        Pipeline().fit("a " * 1000 for _ in range(1000))


@pytest.mark.parametrize("suffix", ["npz", "npy", "parquet"])
def test_memory_does_not_follow_the_corpus(suffix, tmp_path, peak_memory):
    def peak(count):
        rows = ({"text": f"a w{n % 9} " * 40, "label": f"y{n % 2}"} for n in range(count))
        (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
        pipeline = Pipeline(shard_size=60_000, threads=1)
        source, out = tmp_path / "in.jsonl", tmp_path / f"out.{suffix}"
        return peak_memory(lambda: pipeline.write(open_corpus(source), out, fit=True))

    peak(10)
    assert peak(20_000) < 1.25 * peak(4000) + 2**20  # a spool starts in memory


def test_tallies_neither_wrap_nor_change_the_arrays_they_were_given():
    counts = np.array([2**31 - 1], np.int32), np.array([5])
    total = Tally(Strings.of(["a"]), {"x": counts[0], "y": counts[1]})
    total += Tally(Strings.of(["a"]), {"x": counts[0], "y": counts[1]})
    assert [values.tolist() for values in total.sums.values()] == [[2**32 - 2], [10]]
    assert counts[1] == 5
