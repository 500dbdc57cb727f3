"""What a regular expression can match, read from its parse tree.

Only `re`'s private parser gives that tree, and only this file uses it. If a Python release changes
the parser, every answer is None, and callers run the pattern on whole texts.
"""

import functools
import re
import string
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

Answer = TypeVar("Answer")
CharacterTest = Callable[[str], Any]

_RE: Any = re  # whose private modules are looked up only when they are needed
_ATOMS = "LITERAL", "NOT_LITERAL", "IN", "ANY"
_REPEATS = "MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT"
_USUAL = string.ascii_lowercase + "etaoinshr" * 2 + "     ,.01"  # about as often as in prose


def _of_tree(question: Callable[[Any], Answer]) -> Callable[[str], Answer | None]:
    """Turn a function of a parse tree into one of a valid pattern."""

    @functools.wraps(question)
    def answer(pattern: str) -> Answer | None:
        try:
            return question(_RE._parser.parse(pattern))
        except Exception:  # a private interface can break in any way
            return None

    return answer


@_of_tree
def piece_test(tree: Any) -> CharacterTest | None:
    """Tests for the characters that a pattern can match, or tell from the end of a text.

    A text may be cut at any other. None if there may be no other, such as with `^`.
    """
    atoms = list(_atoms(tree))
    return None if None in atoms else _test(tree, atoms)


@_of_tree
def required_test(tree: Any) -> CharacterTest | None:
    """Tests for a rare kind of character that every match holds. None if a match may be empty."""
    if not tree.getwidth()[0]:
        return None
    tests = [_test(tree, [atom]) for atom in islice(_needed_atoms(tree), 20)]
    return min(tests, key=lambda test: sum(map(bool, map(test, _USUAL))), default=bool)


@_of_tree
def may_find_nothing(tree: Any) -> bool:
    """Whether `findall` may give an empty string."""
    return not (_fills_group(tree) if tree.state.groups > 1 else tree.getwidth()[0])


def without_backspace(pattern: str) -> str:
    """The same pattern with each backspace as an escape, so that it is not taken for a slip."""
    return re.sub(r"(?s)\\?\x08|(\\.)", lambda match: match[1] or r"\x08", pattern)


def _word() -> Any:
    return _RE._parser.parse(r"\w")[0]


def _test(tree: Any, atoms: list[Any]) -> CharacterTest:
    """Whether any of the atoms matches a character, under the pattern's flags."""
    series = functools.partial(_RE._parser.SubPattern, tree.state)
    distinct = {repr(atom): atom for atom in atoms}.values() or [_word()]  # a choice needs one
    choice = _RE._constants.BRANCH, (None, [series([atom]) for atom in distinct])
    test: CharacterTest = _RE._compiler.compile(series([choice])).match
    return test


def _atoms(tree: Any) -> Iterator[Any]:
    """The parts of a parsed pattern that read a character. None for one that may read any."""
    for kind, content in tree:
        match str(kind):
            case name if name in _ATOMS:
                yield kind, content
            case name if name in (*_REPEATS, "ASSERT", "ASSERT_NOT"):
                yield from _atoms(content[-1])
            case "SUBPATTERN" if not any(content[1:3]):  # a group that sets no flags
                yield from _atoms(content[-1])
            case "BRANCH":
                yield from chain.from_iterable(map(_atoms, content[-1]))
            case "AT" if str(content) == "AT_BOUNDARY":
                yield _word()
            case _:
                yield None


def _needed_atoms(tree: Any) -> Iterator[Any]:
    """Some of the parts that take a character in every match."""
    for kind, content in tree:
        name = str(kind)
        if name in _ATOMS:
            yield kind, content
        elif (name in _REPEATS and content[0]) or (name == "SUBPATTERN" and not any(content[1:3])):
            yield from _needed_atoms(content[-1])


def _fills_group(tree: Any) -> bool:
    """Whether every match captures at least one character."""
    for kind, content in tree:
        name = str(kind)
        if name == "SUBPATTERN" and content[0]:
            return bool(content[-1].getwidth()[0])
        needed = name in ("SUBPATTERN", "ASSERT") or (name in _REPEATS and content[0])
        if needed and _fills_group(content[-1]):
            return True
    return False
