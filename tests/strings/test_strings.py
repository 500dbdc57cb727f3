import pickle
import random

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprkit import Strings, StringTable
from reprkit.compiled import gather
from reprkit.strings import join_distinct, rewrite, sort_order, sorting


def similar_strings(count):
    """Strings that differ late, or only by trailing NULs, around every key size."""
    rng = random.Random(3)
    stems = ["", "a" * 7, "a" * 10, "a" * 15, "a" * 29, "é" * 20, "é" * 30, "b" * 99]
    return [
        rng.choice(stems) + "".join(rng.choices("ab\0я𐐀", k=rng.randrange(7))) for _ in range(count)
    ]


@given(st.lists(st.text()), st.slices(8))
def test_strings_behave_as_a_list(items, part):
    strings = Strings.of(items)
    assert strings == items
    assert strings[part] == items[part]
    assert strings.wrap("<", "é") == [f"<{item}é" for item in items]
    assert pickle.loads(pickle.dumps(strings)) == strings


def test_a_slice_of_an_arrow_array_is_shared():
    array = pa.array(["a", "bé", "c", "d"], pa.large_string())[1:3]
    strings = Strings.from_arrow(array)
    assert strings == ["bé", "c"]
    assert np.shares_memory(strings.data, np.frombuffer(array.buffers()[2], np.uint8))


def test_take_checks_its_indices():
    with pytest.raises(IndexError):
        Strings.of(["a"]).take(np.array([1]))


def test_the_table_equals_a_dict_as_it_grows():
    items, ids, table = similar_strings(60_000), {}, StringTable()
    for start in range(0, 50_000, 10_000):
        part = items[start : start + 10_000]
        expected = [ids.setdefault(item, len(ids)) for item in part]
        assert table.add(Strings.of(part)).tolist() == expected
    assert table.strings == list(ids)
    for copy in table, pickle.loads(pickle.dumps(table)):
        assert copy.find(Strings.of(items)).tolist() == [ids.get(item, -1) for item in items]


@pytest.mark.parametrize("count", [0, 1, 100, 50_000])
def test_sorting_equals_python(count):
    items = list(dict.fromkeys(similar_strings(count)))
    assert [items[index] for index in sort_order(Strings.of(items))] == sorted(items)


def test_sorting_in_buckets_equals_python(monkeypatch):
    monkeypatch.setattr(sorting, "_BUCKET", 300)
    items = list(dict.fromkeys(similar_strings(20_000)))
    assert [items[index] for index in sort_order(Strings.of(items))] == sorted(items)


def test_joins_that_read_alike_are_one():
    tuples = np.array([[0, 2], [1, 3], [0, -1], [0, 2]])
    joined, ids = join_distinct(Strings.of(["a", "a>b", "b>c", "c"]), tuples, ">")
    assert (joined, ids.tolist()) == (["a>b>c", "a"], [0, 0, 1, 0])


def test_remembered_strings_are_found_in_every_table():
    first, second = StringTable(), StringTable(Strings.of(["b", "c"]))
    strings = Strings.of(["a", "b"])
    first.remember(strings)
    second.remember(strings)
    second.add(Strings.of(map(str, range(20_000))))
    assert (first.find(strings).tolist(), second.find(strings).tolist()) == ([0, 1], [2, 0])
    assert pickle.loads(pickle.dumps(strings)) == ["a", "b"]


def test_strings_with_one_hash_are_told_apart(monkeypatch):
    # With keys of zero, a word whose low half is zero adds nothing to the hash.
    monkeypatch.setattr("reprkit.strings.table._SEEDS", np.zeros(4, np.uint64))
    items = ["\0" * gap + f"{number:04}" for gap in (4, 28, 36, 68) for number in range(300)]
    table = StringTable()
    assert table.add(Strings.of(items * 2)).tolist() == [*range(len(items))] * 2


def test_bytes_that_are_no_text_are_not_read():
    strings = Strings(np.frombuffer(b"ab\xff", np.uint8), np.array([0, 2, 3]))
    with pytest.raises(UnicodeDecodeError):
        strings.tolist()


def test_gathering_equals_indexing():
    values, ids = np.array([5, 6, 7]), np.array([2, -1, 0, -3], np.int32)
    assert gather(values, ids).tolist() == values[ids].tolist()
    for outside in 3, -4:
        with pytest.raises(IndexError):
            gather(values, np.array([outside], np.int32))


def test_each_distinct_part_is_rewritten_once():
    seen = []

    def triple(part):
        seen.append(part)
        return part * 3 * (part != "c")

    starts, ends = np.array([0, 1, 3, 5]), np.array([1, 3, 4, 6])
    assert rewrite(Strings.of(["aé", "", "cba"]), starts, ends, triple) == ["aaaééé", "", "baaa"]
    assert seen == ["a", "é", "c"]
