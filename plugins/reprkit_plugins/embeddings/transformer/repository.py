"""A model's files: a folder, or one commit on Hugging Face."""

import contextlib
import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from reprkit import InputError, ReprkitError, atomic_write, cache_folder, import_extra, read_text


@dataclass(frozen=True)
class Repository:
    source: str
    """The folder, or the name on Hugging Face."""
    commit: str | None
    """None for a folder."""
    files: Collection[str]

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Name one that holds a model.")
        files = (
            path for pattern in ("*", "*/*") for path in folder.glob(pattern) if path.is_file()
        )
        return cls(str(folder), None, {path.relative_to(folder).as_posix() for path in files})

    @classmethod
    def on_hub(cls, name: str, revision: str | None = None) -> Self:
        """Only the hub's list of files says that one is absent. Offline, the last list serves."""
        hub = import_extra("huggingface_hub", "transformer")
        key = hashlib.sha256(repr((name, revision)).encode()).hexdigest()[:32]
        remembered = cache_folder() / "models" / f"{key}.json"
        try:
            info = hub.model_info(
                name, revision=revision, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT
            )
        except Exception as error:  # each HTTP library has errors of its own
            with contextlib.suppress(OSError, ValueError):
                return cls(name, *json.loads(remembered.read_bytes()))
            raise InputError(
                f"'{name}' is no folder, and Hugging Face does not give it: {error}"
            ) from error
        listing = info.sha, [file.rfilename for file in info.siblings]
        with contextlib.suppress(ReprkitError), atomic_write(remembered) as file:
            file.write(json.dumps(listing).encode())
        return cls(name, *listing)

    def path(self, name: str) -> Path:
        """One of the files, downloaded if need be."""
        if name not in self.files:
            raise ValueError(f"it has no {name}")
        if not self.commit:
            return Path(self.source, name)
        hub = import_extra("huggingface_hub", "transformer")
        try:
            return Path(hub.hf_hub_download(self.source, name, revision=self.commit))
        except Exception as error:
            raise InputError(f"{name} of {self.source} cannot be downloaded: {error}") from error

    def text(self, name: str) -> str:
        """A file's content, or nothing if the model has no such file."""
        return read_text(self.path(name)) if name in self.files else ""

    def json(self, name: str) -> Any:
        """A file's content, or an empty dict if the model has no such file."""
        try:
            return json.loads(self.text(name)) if name in self.files else {}
        except json.JSONDecodeError as error:
            raise ValueError(f"{name} is damaged: {error}") from None
