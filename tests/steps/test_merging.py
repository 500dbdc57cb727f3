from collections import Counter, namedtuple

import pytest

from reprkit.steps import Node, Step
from reprkit.steps.tally import merge

Pair = namedtuple("Pair", "count words")


@pytest.mark.parametrize(
    ("total", "tally", "merged"),
    [
        ({"a"}, {"b"}, {"a", "b"}),
        (Pair(1, ["a"]), Pair(2, ["b"]), Pair(3, ["a", "b"])),
        (None, Counter("a"), Counter("a")),
        (Counter("a"), None, Counter("a")),
        ({"a": None, "b": 1}, {"a": 2, "b": None}, {"a": 2, "b": 1}),
    ],
)
def test_tallies_merge_by_their_kind(total, tally, merged):
    result = merge(total, tally)
    assert (result, type(result)) == (merged, type(merged))


@pytest.mark.parametrize("name", ["learns", "transform"])
def test_a_saved_state_cannot_replace_what_the_core_owns(name):
    with pytest.raises(ValueError, match="not a name of state"):
        Node("step", Step(), Step()).restored({name: True})
