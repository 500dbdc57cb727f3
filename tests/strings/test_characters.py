import numpy as np

from reprkit import Strings
from reprkit.strings import CharacterTable


def test_a_late_first_use_forgets_no_character():
    # From Python 3.12 on, two threads may both compute a cached property, and the last one wins.
    table = CharacterTable(ord, np.uint32)
    table.covering(Strings.of(["é"]))
    del table.values
    assert table.values[[ord("a"), ord("é")]].tolist() == [ord("a"), ord("é")]
