"""What the user says about a corpus."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from reprkit.corpus.compression import unpacked_name
from reprkit.errors import InputError

Names = str | int | Sequence[str | int] | None

ROLES = ("text", "label", "split", "id", "group")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass
class ReadOptions:
    """The keywords of `open_corpus`. None means that the file decides."""

    text: Names = None
    label: Names = None
    split: str | int | None = None
    id: str | int | None = None
    group: str | int | None = None
    encoding: str | None = None
    format: str | None = None
    header: bool | None = None
    separator: str | None = None
    sheet: str | int | None = None
    label_separator: str | None = None
    every_column: bool = False  # a plain table is wanted, not documents
    keep_rows: bool = False  # each document's whole row is wanted, in place of its label
    usual_texts: Sequence[str] = ()  # the text columns of a model, to be used if they are there
    titles: bool = True  # whether a title beside the text is used without being named

    def __post_init__(self) -> None:
        if self.format is not None:
            self.format = "." + unpacked_name(self.format.lower().lstrip("."))
        if self.label_separator == "":
            raise InputError("--label-separator is empty. Give what stands between two classes.")
        if self.separator is not None:
            self.separator = SEPARATOR_NAMES.get(self.separator.lower(), self.separator)
            if len(self.separator) != 1 or self.separator in '"\r\n':
                raise InputError(
                    f"--separator must be one character other than a quote or a line end, "
                    f"or 'tab', not {self.separator!r}."
                )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"--encoding {self.encoding} is not a text encoding. "
                "Common ones are utf-8, cp1252, latin-1 and utf-16."
            ) from None

    @property
    def columns(self) -> dict[str, list[str]]:
        """The names or positions given for each role."""
        columns = {}
        for role in ROLES:
            given = getattr(self, role)
            names = [] if given is None else [given] if isinstance(given, str | int) else given
            if len(names) > 1 and role not in ("text", "label"):
                raise InputError(f"--{role} takes one column, not {len(names)}.")
            if len(names):
                columns[role] = [str(name).strip() for name in names]
        return columns
