import importlib
import json
import socket
import time

import pyarrow.parquet as pq
import pytest
from scipy.sparse import csr_matrix, load_npz

from reprkit import InputError, Pipeline, PluginError, ReprkitError, load, open_corpus
from reprkit.running import Workers, connect

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def read_parts(folder):
    manifest = json.loads((folder / "_manifest.json").read_text())
    table = pq.read_table(folder)
    assert (
        manifest["documents"] == sum(part["documents"] for part in manifest["parts"]) == len(table)
    )
    sizes = {file.name: file.stat().st_size for file in folder.iterdir() if file.suffix != ".json"}
    assert sizes == {part["file"]: part["bytes"] for part in manifest["parts"]}
    indices, values = table["indices"].combine_chunks(), table["values"].combine_chunks()
    shape = len(table), len(manifest["feature_names"])
    return table, csr_matrix((values.values, indices.values, indices.offsets), shape)


def test_the_same_matrix(config, client, folder, labels, assert_as_in_memory, tmp_path):
    pipeline = Pipeline(config, shard_size=2000)
    pipeline.write(open_corpus(folder), tmp_path / "x.parquet", fit=True, client=client)
    table, X = read_parts(tmp_path / "x.parquet")
    assert_as_in_memory(pipeline, X)
    assert table["id"].to_pylist() == [str(row) for row in range(150)]
    assert table["label"].to_pylist() == labels


@pytest.mark.parametrize("step", ["tfidf", "my_twice", "my_longest"])
def test_lists_and_every_kind_of_step(step, client, mixed_texts, assert_as_in_memory):
    pipeline = Pipeline({"steps": [step]}, shard_size=3000)
    assert_as_in_memory(pipeline, pipeline.fit_transform(mixed_texts, client=client))
    assert pipeline.transform([], client=client).shape[0] == 0


def test_a_sketch_merges_across_processes(client, tmp_path):
    """The first file alone overflows the exact tally, and the second does not."""
    for number, words in enumerate([range(1_000_010), range(1_000_000, 1_000_050)]):
        words = map("w{}".format, words)
        (tmp_path / f"{number}.txt").write_text(" ".join(words))
    pipeline = Pipeline({"steps": [{"count": {"min_df": 2}}]})
    pipeline.fit(open_corpus(tmp_path / "*.txt"), client=client)
    shared = range(1_000_000, 1_000_010)
    assert pipeline.get_feature_names_out().tolist() == [f"w{n}" for n in shared]


def test_partial_fit(client, folder, mixed_texts, assert_as_in_memory):
    pipeline = Pipeline().partial_fit(open_corpus(folder / "[0-3].jsonl"), client=client)
    pipeline.partial_fit(mixed_texts[70:])
    assert_as_in_memory(pipeline, pipeline.transform(open_corpus(folder), client=client))


def test_the_commands(client, command, folder, assert_as_in_memory, tmp_path):
    address = "--scheduler", client.scheduler.address
    fitted = command("fit", folder, "-o", "model", *address)
    there = command("encode", folder, "-m", "model", "-o", "x.parquet", *address)
    assert there.stdout.split(":")[1] == fitted.stdout.split(":")[1]
    table, X = read_parts(tmp_path / "x.parquet")
    assert table["id"].to_pylist() == [str(row) for row in range(150)]
    assert_as_in_memory(load(tmp_path / "model"), X)
    assert f"150 documents, {X.shape[1]} features" in there.stdout
    assert f"{(X.getnnz(1) == 0).sum()} empty" in there.stdout


def test_other_formats_come_through_the_client(client, folder, assert_as_in_memory, tmp_path):
    pipeline = Pipeline()
    pipeline.write(open_corpus(folder), tmp_path / "x.npz", fit=True, client=client)
    assert_as_in_memory(pipeline, load_npz(tmp_path / "x.npz"))


def test_an_earlier_output_is_replaced_whole_or_not_at_all(client, folder, tmp_path):
    pipeline, path = Pipeline().fit(["a"]), tmp_path / "out" / "x.parquet"
    pipeline.write(["a"], path)
    pipeline.write(open_corpus(folder), path, client=client)
    (tmp_path / "bad.jsonl").write_text('{"text": "a"}\n{')
    with pytest.raises(InputError, match=r"bad\.jsonl, line 2"):
        pipeline.write(open_corpus([folder, tmp_path / "bad.jsonl"]), path, client=client)
    assert len(read_parts(path)[0]) == 150
    pipeline.write(["a", "b"], path, client=client)
    assert len(read_parts(path)[0]) == 2
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(ReprkitError, match="also an input"):
        pipeline.write(open_corpus(path / "part-*", text="id"), path, client=client)
    (path / "notes.txt").touch()
    with pytest.raises(ReprkitError, match="did not write"):
        pipeline.write(["a"], path, client=client)


def test_corpora_that_a_cluster_cannot_use(client, folder):
    with pytest.raises(InputError, match="cannot read a pipe"):
        Pipeline().fit(open_corpus("-"), client=client)
    with pytest.raises(InputError, match="no documents"):
        Pipeline().fit(open_corpus([folder / "1.jsonl"] * 2), client=client)


def test_a_worker_that_lacks_a_plugin(client, folder, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(
        "from reprkit import Step, Tokens\n"
        "class Same(Step):\n"
        "    def transform(self, tokens: Tokens) -> Tokens: return tokens\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    pipeline = Pipeline({"steps": [importlib.import_module("only_here").Same(), "count"]})
    with pytest.raises(PluginError, match=r"(?i)Worker tcp:.* step 'same'.*only_here.*Install"):
        pipeline.fit(open_corpus(folder), client=client)


def test_a_worker_that_joins_without_a_plugin(client, tmp_path, monkeypatch):
    (tmp_path / "joined_late.py").write_text("def work(): pass")
    monkeypatch.syspath_prepend(tmp_path)
    task = Workers(client, []).task("late", importlib.import_module("joined_late").work)
    with pytest.raises(PluginError, match=r"Worker tcp:.* lacks a plugin.*joined_late"):
        task().result()


def test_no_scheduler():
    import dask

    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{silent.getsockname()[1]}", "nonsense://"):
            with pytest.raises(ReprkitError, match="No Dask scheduler"), connect(address):
                pass


def test_workers_keep_shards_between_passes_and_then_let_go(client, tmp_path):
    def stores():
        from reprkit.running.cluster import _STORES

        return len(_STORES)

    (tmp_path / "1.txt").write_text("a b\nb")
    shards = Pipeline().shards(open_corpus(tmp_path / "1.txt"), fit=True, client=client)
    (tmp_path / "1.txt").unlink()
    assert [len(shard.batch) for shard in shards] == [2]
    del shards
    deadline = time.monotonic() + 30
    while any(client.run(stores).values()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("place", [1, 2], ids=["while fitting", "while writing"])
def test_a_killed_worker(place, client, folder, assert_as_in_memory, tmp_path):
    client.wait_for_workers(2)
    (fuse := tmp_path / "fuse").touch()
    steps = ["count", "tfidf"]
    steps.insert(place, {"my_fuse": {"file": str(fuse)}})
    pipeline = Pipeline({"steps": steps})
    pipeline.write(open_corpus(folder), tmp_path / "x.parquet", fit=True, client=client)
    assert not fuse.exists()
    assert_as_in_memory(pipeline, read_parts(tmp_path / "x.parquet")[1])


def test_columns_splits_and_classes_are_as_on_one_machine(client, tmp_path):
    rows = {"train-1": "A,a,x\nB,b,y\n", "train-2": "C,c,Zed\n", "train-3": "D,d,ZED\n"}
    for name, lines in (rows | {"test": "E,e,x\n"}).items():
        (tmp_path / f"{name}.csv").write_text("title,body,label\n" + lines)
    config = {"steps": ["lowercase", {"column": "title"}, "count", "nb_ratio"]}
    here, there = open_corpus(tmp_path), open_corpus(tmp_path)
    pipeline = Pipeline(config)
    X = pipeline.fit_transform(there, client=client)
    assert list(pipeline.get_feature_names_out()) == [*"abcd"]
    assert (Pipeline(config).fit_transform(here) != X).nnz == 0
    assert (there.description, there.notes) == (here.description, here.notes)
    shards = pipeline.stream(there.with_rows(), client=client)
    assert [row["body"] for shard in shards for row in shard.labels] == [*"eabcd"]
