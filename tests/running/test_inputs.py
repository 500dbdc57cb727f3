import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from reprkit import InputError, Pipeline
from reprkit.running import cut

TEXTS = ["red café", "", "red dog", "dog"]
TOKENS = [text.split() for text in TEXTS]
COUNTS = [[1, 0, 1], [0, 0, 0], [0, 1, 1], [0, 1, 0]]
COLUMNS = {
    "tuple": lambda: tuple(TEXTS),
    "generator": lambda: (text for text in TEXTS),
    "dict values": lambda: dict(enumerate(TEXTS)).values(),
    "numpy": lambda: np.array(TEXTS),
    "numpy objects": lambda: np.array(TEXTS, object),
    "numpy strings": lambda: np.array(TEXTS, np.dtypes.StringDType()),
    "pandas": lambda: pd.Series(TEXTS, index=[9, 3, 5, 0]),
    "pandas objects": lambda: pd.Series(TEXTS, dtype=object),
    "pandas categories": lambda: pd.Series(TEXTS, dtype="category"),
    "pandas index": lambda: pd.Index(TEXTS),
    "polars": lambda: pl.Series(TEXTS),
    "polars categories": lambda: pl.Series(TEXTS, dtype=pl.Categorical),
    "arrow": lambda: pa.array(TEXTS),
    "arrow slice": lambda: pa.array([None, "x", *TEXTS, "y"])[2:-1],
    "arrow chunks": lambda: pa.chunked_array([TEXTS[:1], [], TEXTS[1:]]),
    "arrow dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "pandas table": lambda: pd.DataFrame({"text": TEXTS}),
    "polars table": lambda: pl.DataFrame(
        {"a": ["red", "", None, "dog"], "b": ["café", "", "red dog", ""]}
    ),
    "arrow table": lambda: pa.table({"text": TEXTS}),
    "tokens": lambda: TOKENS,
    "token generator": lambda: iter(TOKENS),
    "pandas tokens": lambda: pd.Series(TOKENS),
    "polars tokens": lambda: pl.Series(TOKENS),
    "arrow tokens": lambda: pa.array(TOKENS),
}


@pytest.mark.parametrize("size", [None, 3])
@pytest.mark.parametrize("kind", COLUMNS)
def test_every_kind_of_column(kind, size):
    pipeline = Pipeline("count", shard_size=size)
    assert pipeline.fit_transform(COLUMNS[kind]()).toarray().tolist() == COUNTS


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
@pytest.mark.parametrize("chunks", [1, 3])
def test_arrow_text_is_not_copied(kind, chunks):
    column = pa.chunked_array([pa.array(TEXTS, kind) for _ in range(chunks)])
    buffers = [np.frombuffer(chunk.buffers()[2], np.uint8) for chunk in column.chunks]
    shards = [shard.batch for shard in cut(column, size=8)]
    assert [text for shard in shards for text in shard] == TEXTS * chunks
    for data in (shard.strings.data for shard in shards):
        assert not len(data) or any(np.shares_memory(data, buffer) for buffer in buffers)


@pytest.mark.parametrize(
    ("documents", "advice"),
    [
        ("one text", r"\[text\]"),
        ({"a": "text"}, "values"),
        ({"text"}, "sorted"),
        (pd.DataFrame({"text": TEXTS, "label": TEXTS}), "one column"),
        (pl.DataFrame({"text": TEXTS, "n": range(4)}), "one column"),
        (pl.LazyFrame({"text": TEXTS}), "one column"),
        (pa.table({"text": TEXTS, "ID": TEXTS}), "one column"),
        (np.array([TEXTS]), "one column"),
        (np.array("one text"), r"\[text\]"),
        (None, "list of texts"),
        (["a", None], "Row 1 .*missing"),
        (pd.Series(["a", None]), "Row 1 .*missing"),
        (pl.Series(["a", None]), "Row 1 .*missing"),
        (pa.array(["a", None]), "Row 1 .*missing"),
        (pd.Series([1, 2]), "Row 0 .*int"),
        (["a", ["b"]], "Row 1 .*not a mix"),
        ([{"text": "a"}], "Row 0 .*dict"),
        ([["a"], ["b", 2]], "Row 1 .*int"),
    ],
)
def test_other_input_says_what_to_pass(documents, advice):
    with pytest.raises(InputError, match=advice):
        Pipeline("count").fit(documents)


@pytest.mark.parametrize(
    "form", [list, iter, np.array, pd.Series, pd.DataFrame, pl.Series, pa.array]
)
def test_every_kind_of_labels(form):
    shards = cut(TEXTS, form(["a", "b", "a", "c"]), size=5)
    assert [label for shard in shards for label in shard.labels] == ["a", "b", "a", "c"]


@pytest.mark.parametrize("labels", ["abcd", ["a"], ["a"] * 5, dict.fromkeys("abcd")])
def test_labels_must_match_the_documents(labels):
    with pytest.raises(InputError, match="label"):
        Pipeline("count").fit(TEXTS, labels)
