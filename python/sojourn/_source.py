"""All that a model is built from, in a form that can be pickled."""

import os
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from . import _core
from ._arrays import Raster
from ._edges import Edges
from ._errors import InputError
from ._jobs import perform

LARGEST_CARRIED = 64 * 2**20
"""The bytes of the largest file that a pickle holds. A larger one must still be in its place."""


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


@dataclass
class File:
    """A file as it was when the model read it."""

    path: Path
    stamp: tuple[int, int] | None
    content: bytes | None

    @classmethod
    def read(cls, path: Path) -> "File":
        stamp = stamp_of(path)
        is_carried = stamp is not None and stamp[0] <= LARGEST_CARRIED and path.is_file()
        return cls(path.absolute(), stamp, path.read_bytes() if is_carried else None)

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="sojourn-", ignore_cleanup_errors=True)

    def locate(self) -> Path:
        if stamp_of(self.path) == self.stamp:
            return self.path
        if self.content is None:
            raise InputError(f"{self.path}: is gone or has changed since the model read it")
        copy = Path(self._scratch.name, self.path.name)
        if not copy.exists():
            copy.write_bytes(self.content)
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return File, (self.path, self.stamp, self.content)


@dataclass
class Source:
    """A config's text, with what it names."""

    text: str
    name: str
    folder: Path
    numbered: bool = False
    """Whether a person wrote the text, so that its lines are worth naming."""
    arrays: dict[str, Raster | Edges] = field(default_factory=dict)
    files: dict[str, File] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._config: _core.Config | None = None

    def build(self, quiet: bool = True) -> _core.Config:
        if self._config is None:
            work = _core.build(self.text, self.name, self.numbered, self.folder, stand_ins(self.arrays, self.files))
            self._config = perform(work, quiet=quiet)
            self.files = {**files_of(self._config, self.files), **self.files}
        return self._config

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.text, self.name, self.folder, self.numbered, self.arrays, self.files)


def files_of(config: _core.Config, known: dict[str, File]) -> dict[str, File]:
    """Those that it has read, and that are not known yet."""
    return {name: File.read(path) for name, path in config.files().items() if name not in known}


def stand_ins(arrays: dict[str, Raster | Edges], files: dict[str, File]) -> dict[str, object]:
    found: dict[str, object] = {name: os.fspath(file.locate()) for name, file in files.items()}
    return found | {name: array.core for name, array in arrays.items()}
