"""Reads and writes YAML as lists, dicts and uninterpreted scalars that know their line."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from reprkit.errors import ConfigError
from reprkit.files import read_text, seen_from
from reprkit.located import LocatedDict, LocatedList, Scalar

MOST_BYTES = 4_000_000
MOST_VALUES = 500_000
MOST_DEPTH = 40


def read_yaml(path: Path) -> Any:
    """The one document of a YAML file."""
    if path.is_file() and path.stat().st_size > MOST_BYTES:
        raise ConfigError(
            f"a config may hold {MOST_BYTES:,} bytes. Put long word lists in files.", str(path)
        )
    return _parse(read_text(path), path.parent, lambda line: f"{path}:{line}")


def read_value(text: str, place: str) -> Any:
    """YAML from the command line."""
    return _parse(text, Path(), lambda _: place)


def yaml_text(content: Any, folder: Path) -> str:
    """What a file in `folder` has to say to be read as this content was."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: Any) -> bool:
            return True

    def scalar(dumper: Any, text: Scalar) -> Any:
        if text.is_path:
            return path(dumper, text.as_path())
        tag = dumper.resolve(yaml.ScalarNode, text, (not text.quoted, False))
        return dumper.represent_scalar(tag, str(text), style="'" if text.quoted else None)

    def path(dumper: Any, path: Path) -> Any:
        return dumper.represent_str(seen_from(folder, path))

    Dumper.add_representer(Scalar, scalar)
    Dumper.add_multi_representer(Path, path)
    Dumper.add_multi_representer(list, Dumper.represent_list)
    Dumper.add_multi_representer(dict, Dumper.represent_dict)
    return yaml.dump(content, Dumper=Dumper, sort_keys=False, allow_unicode=True)


def _parse(text: str, folder: Path, place: Callable[[int], str]) -> Any:
    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        return _Composer(events, folder, place).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        start = error.context_mark
        context = f" ({error.context} from line {start.line + 1})" if start else ""
        raise ConfigError(
            f"this is not valid YAML: {error.problem}{context}. "
            "Check the brackets, the quotes, and that lines are indented with spaces.",
            place(line),
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise ConfigError(f"{error.reason}. Save it as UTF-8 text.", place(line)) from None


class _Composer:
    """Builds values from parser events, counting what aliases would expand to."""

    def __init__(self, events: Iterator[Any], folder: Path, place: Callable[[int], str]) -> None:
        self.events, self.folder, self.place_of_line = events, folder, place
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Any:
        documents: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                if documents:
                    raise ConfigError("a second document starts here. Keep one.", self.place(event))
                documents.append(self.value(next(self.events), 0))
        return documents[0] if documents else None

    def place(self, event: Any) -> str:
        return self.place_of_line(event.start_mark.line + 1)

    def value(self, event: Any, depth: int) -> Any:
        place, before = self.place(event), self.values
        if depth > MOST_DEPTH:
            raise ConfigError(f"this is nested more than {MOST_DEPTH} deep. Flatten it.", place)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise ConfigError(f"define &{event.anchor} before this alias uses it.", place)
            known, size = self.anchors[event.anchor]
            self.count(size, place)
            return known
        self.count(1, place)
        if event.tag and not event.tag.endswith(":str"):
            raise ConfigError(f"tags such as {event.tag} are not read. Quote the text.", place)
        if isinstance(event, yaml.ScalarEvent):
            value: Any = Scalar.of(event.value, place, bool(event.style or event.tag), self.folder)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = LocatedList(self.children(depth))
        else:
            value = self.mapping(self.children(depth), place)
        value.place = place
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def children(self, depth: int) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.value(event, depth + 1)

    def mapping(self, children: Iterator[Any], place: str) -> LocatedDict:
        mapping = LocatedDict()
        inherited: dict[str, Any] = {}
        for key, value in zip(children, children, strict=True):
            if not isinstance(key, Scalar):
                raise ConfigError("a key must be a name, not a list or a map.", place)
            if key in mapping:
                first = next(known for known in mapping if known == key)
                raise ConfigError(
                    f"duplicate key '{key}', first given at {first.place}. Keep one.", key.place
                )
            if key == "<<" and isinstance(value, dict):
                inherited = value | inherited
            else:
                mapping[key] = value
        mapping.update({key: value for key, value in inherited.items() if key not in mapping})
        return mapping

    def count(self, values: int, place: str) -> None:
        self.values += values
        if self.values > MOST_VALUES:
            raise ConfigError(
                f"with its aliases expanded, a config may hold {MOST_VALUES:,} values.", place
            )
