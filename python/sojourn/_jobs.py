"""Runs the library's work on another thread, while this one hears Ctrl-C and shows progress."""

from __future__ import annotations

import atexit
import numbers
import os
import re
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

from . import _core
from ._errors import Error, InputError, note

Path: TypeAlias = str | os.PathLike[str]
RUNNING = {"threads", "kernel", "memory_limit", "quiet", "progress"}
Running: TypeAlias = Mapping[str, Any]
"""The keywords of RUNNING, of which none changes a result."""

T = TypeVar("T")

POLL_SECONDS = 0.05
STOP_SECONDS = 0.7
"""How long Ctrl-C waits for the work to wind down. After that it does so in the background."""


def rough_duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


class ProgressLine:
    """A bar in a terminal or a notebook. Elsewhere a line, each time that the work has taken twice as long."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.redraws = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self.next = 1.0 if self.redraws else 2.0
        self.width = 0

    def __call__(self, share: float) -> None:
        seconds = time.monotonic() - self.started
        if seconds < self.next or sys.stderr is None:
            return
        self.next = seconds + 0.25 if self.redraws else 2 * seconds
        line = f"sojourn: working, for {rough_duration(seconds)} so far"
        if 0 < share < 1:
            left = rough_duration(seconds * (1 - share) / share)
            line = f"sojourn: [{'#' * int(30 * share):30}] {int(100 * share):3}%  about {left} left"
        self.width = max(self.width, len(line))
        sys.stderr.write(f"\r{line:{self.width}}" if self.redraws else f"{line}\n")
        sys.stderr.flush()

    def clear(self) -> None:
        if self.redraws and self.width > 0:
            sys.stderr.write(f"\r{'':{self.width}}\r")
            sys.stderr.flush()


def in_python_terms(message: str) -> str:
    """The library's messages name the program's flags."""
    message = re.sub(r"^--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), message)
    flags = dict.fromkeys(re.findall(r"(?<![\w'\"-])--([a-z][a-z-]+)", message))
    keywords = ", ".join(f"--{flag} is {flag.replace('-', '_')}=" for flag in flags)
    return f"{message} (In Python, {keywords})" if flags else message


def as_path(path: object, key: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{key}: expected a path, but found {path!r:.60}")
    return path


def wait_for(job: _core.Job[Any], progress: bool | Callable[[float], object]) -> None:
    def wind_down() -> None:
        job.stop()
        while not job.wait(POLL_SECONDS):
            pass

    line = ProgressLine()
    atexit.register(wind_down)  # no work may outlive the interpreter
    try:
        while not job.wait(POLL_SECONDS):
            if progress:
                (line if progress is True else progress)(job.share_done())
    finally:
        job.stop()
        if job.wait(STOP_SECONDS):
            atexit.unregister(wind_down)
        line.clear()


def perform(
    work: _core.Work[T],
    out: Path | None = None,
    rasters: bool = False,
    rescue: Callable[[_core.Answer], object] | None = None,
    *,
    threads: int | None = None,
    kernel: str | None = None,
    memory_limit: int | str | None = None,
    quiet: bool = False,
    progress: bool | Callable[[float], object] | None = None,
) -> T:
    if threads is not None and not (isinstance(threads, numbers.Integral) and 1 <= threads < 2**32):
        raise InputError(f"threads: expected a whole number from 1 up, but found {threads!r}")
    job = None
    try:
        folder = None if out is None else as_path(out, "out")
        limit = None if memory_limit is None else str(memory_limit)
        job = _core.Job(work, folder, bool(rasters), int(threads or 0), None if kernel is None else str(kernel), limit)
        if not job.wait(0.002):
            wait_for(job, not quiet if progress is None else progress)
        return job.take_outcome()
    except Error as error:
        error.args = (in_python_terms(str(error)),)
        if job is not None and rescue is not None and (found := job.rescued()) is not None:
            error.result = rescue(found)
        raise
    finally:
        if job is not None and not quiet:
            for text in dict.fromkeys(job.take_notes()):
                note(in_python_terms(text))
