"""Which columns hold the text, the label and the rest: by their names, checked by their content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reprkit.corpus.cells import cell_text
from reprkit.corpus.files import CorpusFile, Row

# A role's own name wins. Another name counts if it is the only one of its role.
OTHER_NAMES = {
    "text": {"texts", "body", "content", "document", "sentence", "message", "review", "comment",
             "tweet", "abstract"},
    "label": {"labels", "class", "category", "target", "topic", "sentiment"},
    "split": set(),
    "id": {"_id", "doc_id", "docid", "docno"},
}  # fmt: skip
KNOWN_NAMES = set(OTHER_NAMES).union(*OTHER_NAMES.values())
TITLE_NAMES = {"title", "headline", "subject"}
SCORE_NAMES = {"score", "similarity", "similarity_score", "relatedness_score"}  # of a pair
TEST_NAMES = {"test", "testing"}
SPLIT_NAMES = {"train", "training", "dev", "val", "valid", "validation", *TEST_NAMES}

MOST_CATEGORIES = 100
_PAIR = re.compile(r"(sentence|sent|text|question)[ _]?[12ab]|premise|hypothesis")
_ID = re.compile(r"(?i:(?!label|class|category|topic).+[ _-]id|[pq]id)|.*[a-z]I[dD]")
_FILE_NAME = re.compile(
    r"https?://\S+|(\S+ ){0,3}\S+\.(txt|md|pdf|docx?|rtf|html?|xml|json|csv|eml|wav|mp[34]|flac|ogg"
    r"|m4a|jpe?g|png|gif|tiff?)",
    re.IGNORECASE,
)
_CODE = re.compile(r"\S{0,2}[0-9][0-9.,:/ -]*")  # a number, a date, or such as S01


@dataclass
class Columns:
    """The columns that were chosen for each role."""

    roles: dict[str, list[str]]
    unused: list[str]
    label_choices: list[str]
    """The columns that could be the label, if there are several and so none was taken."""
    notes: list[str]
    from_paths: list[str]
    """Those that the file's path gave, or its whole content."""

    def __getitem__(self, role: str) -> list[str]:
        return self.roles.get(role, [])


def fold(name: str) -> str:
    """A column's name, without what does not tell it from another."""
    return name.strip().casefold()


def are_pair(names: Sequence[str]) -> bool:
    """Whether these are two texts to be compared, such as `sentence1` and `sentence2`."""
    return len(names) == 2 and all(_PAIR.fullmatch(fold(name)) for name in names)


def candidate_columns(file: CorpusFile, names: list[str]) -> list[str]:
    """The columns that `choose_columns` may take, for formats that can leave the others unread."""
    options = file.options
    named = _by_name(file, [*names, *(name for name in file.cells if name not in names)])
    if options.every_column or options.keep_rows or "text" not in named:
        return names
    taken = {name for some in named.values() for name in some}
    return [n for n in names if n in taken or fold(n) in TITLE_NAMES or _ID.fullmatch(n.strip())]


def choose_columns(file: CorpusFile, names: Sequence[str], head: Sequence[Row]) -> Columns:
    """The columns for each role that has any, given the first rows. The text always has."""
    roles, notes = _by_name(file, names), []

    def free() -> list[str]:
        return [name for name in names if not any(name in some for some in roles.values())]

    ids = [name for name in free() if _ID.fullmatch(name.strip()) and _are_distinct(head, name)]
    if "id" not in roles and ids and (len(ids) == 1 or ids[0] == names[0]):
        roles["id"] = ids[:1]
    choices = [] if "label" in roles else [n for n in free() if fold(n) in OTHER_NAMES["label"]]
    if "text" not in roles:
        left = [name for name in free() if name not in [*choices, *file.cells]]
        if len(left) != 1:
            raise file.error(
                "cannot tell which column holds the text. Give its name or position with --text, "
                f"once for each if there are several. {_listing(names)}"
            )
        roles["text"] = left
    if "text" not in file.options.columns and not _usual_texts(file, names):
        titles = [name for name in free() if fold(name) in TITLE_NAMES and file.options.titles]
        for title in titles if len(roles["text"]) == 1 else ():
            if any(isinstance(row.get(title), list | dict) for row in head):
                continue
            if _is_category(_filled(head, title)):
                notes.append(
                    f"'{title}' holds codes or a few repeated values, so it is not read as text. "
                    "To use it, give --text for each column."
                )
            else:
                roles["text"].insert(-1, title)
        if len(names) > 1 and not file.is_document:
            _check_texts(file, names, head, roles["text"], has_rival=bool(free()))
    return Columns(roles, free(), choices, notes, [*file.cells, *["text"] * file.is_document])


def _by_name(file: CorpusFile, names: Sequence[str]) -> dict[str, list[str]]:
    """The roles that the options and the columns' names decide."""
    given = file.options.columns
    known = {*map(fold, names), *map(str, range(1, len(names) + 1))}
    if file.cells.get("split") in TEST_NAMES and known.isdisjoint(
        map(fold, given.get("label", ()))
    ):
        given.pop("label", None)  # a test file may come without its answers
    roles = {
        role: list(dict.fromkeys(_given(file, names, role, name) for name in wanted))
        for role, wanted in given.items()
    }
    pair = [name for name in names if _PAIR.fullmatch(fold(name))]
    if texts := _usual_texts(file, names) or (are_pair(pair) and "text" not in names and pair):
        roles.setdefault("text", texts)
    for role, others in OTHER_NAMES.items():
        if role in roles:
            continue
        free = [name for name in names if name not in roles.get("text", ())]
        if role == "label" and are_pair(roles.get("text", ())):
            others = others | SCORE_NAMES
        like = [n for n in free if fold(n) in others and not any(n in r for r in roles.values())]
        if own := [name for name in free if fold(name) == role]:
            roles[role] = [_only(file, names, role, own)]
        elif len(like) == 1:
            roles[role] = like
    return roles


def _usual_texts(file: CorpusFile, names: Sequence[str]) -> list[str]:
    """The text columns that a model was fitted on, if the file has them all."""
    here, wanted = {fold(name): name for name in names}, list(map(fold, file.options.usual_texts))
    return [here[name] for name in wanted] if here.keys() >= set(wanted) else []


def _check_texts(
    file: CorpusFile, names: Sequence[str], head: Sequence[Row], texts: list[str], has_rival: bool
) -> None:
    """Stop if what the guessed columns hold is hardly text."""
    main = _filled(head, texts[-1])
    filled = sum(any(row.get(name) not in (None, "") for name in texts) for row in head)
    if main and sum(bool(_FILE_NAME.fullmatch(cell[:300])) for cell in main) >= 0.9 * len(main):
        doubt = f"holds file names or links, such as {main[0][:60]!r}"
    elif has_rival and main and all(map(_CODE.fullmatch, main)):
        doubt = f"holds numbers, such as {main[0][:60]!r}"
    elif (len(head) >= 20 or has_rival) and filled <= 0.1 * len(head):
        doubt = f"is empty in {len(head) - filled:,} of the first {len(head):,} rows"
    else:
        return
    raise file.error(
        f"the column '{texts[-1]}' {doubt}. Name the column of texts with --text, even if it is "
        f"this one. {_listing(names)}"
    )


def _filled(head: Sequence[Row], name: str) -> list[str]:
    return [text for row in head if (text := (cell_text(row.get(name)) or "").strip())]


def _are_distinct(head: Sequence[Row], name: str) -> bool:
    return len(set(_filled(head, name))) == len(head)


def _is_category(cells: list[str]) -> bool:
    few = len(set(cells)) <= min(len(cells) / 2, MOST_CATEGORIES)
    return bool(cells) and (few or all(map(_CODE.fullmatch, cells)))


def _given(file: CorpusFile, names: Sequence[str], role: str, wanted: str) -> str:
    alike = [name for name in names if fold(name) == fold(wanted)]
    if alike:
        return _only(file, names, role, [name for name in alike if name.strip() == wanted] or alike)
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise file.error(f"has no column '{wanted}' for --{role}. {_listing(names)}")


def _only(file: CorpusFile, names: Sequence[str], role: str, matches: list[str]) -> str:
    if len(matches) > 1:
        raise file.error(
            f"has {len(matches)} columns named '{matches[0].strip()}'. "
            f"Give the position of one with --{role}. {_listing(names)}"
        )
    return matches[0]


def _listing(names: Sequence[str]) -> str:
    shown = [f"{position} {name.strip()[:40]!r}" for position, name in enumerate(names[:50], 1)]
    return f"The columns are: {', '.join(shown) or 'none'}{', ...' * (len(names) > 50)}."
