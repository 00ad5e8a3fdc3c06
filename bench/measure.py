"""Timing whole processes, and printing what was found."""

import json
import math
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"

KNIGHT = "--size 25x25 --moves knight --start 12,12 --steps 100"
LEGEND = """--legend '{ "~" = { kill = 0.05 } }'"""


@dataclass
class Timing:
    seconds: float
    megabytes: float
    output: str

    @property
    def json(self):
        return json.loads(self.output)


@dataclass
class Bench:
    folder: Path
    repeats: int
    kernel: str
    python: str | None  # the one that has the peers' packages

    def sojourn(self, arguments, threads=1, json=True, kernel=None):
        return [BUILD / "sojourn", *shlex.split(arguments), *["--json"] * json, "--quiet",
                f"--threads={threads}", f"--kernel={kernel or self.kernel}"]

    def on_one_and_two(self, arguments):
        """On one thread, on two, and as two separate processes, which shows what two cores can give."""
        twice = ["sh", "-c", '"$@" >/dev/null & "$@" && wait $!', "sh", *self.sojourn(arguments)]
        return self.sojourn(arguments), self.sojourn(arguments, 2), twice

    def peer(self, *arguments):
        return [self.python, "-B", ROOT / "bench" / "peers.py", *map(str, arguments)]


def baseline(name, *arguments):
    return [BUILD / "bench" / f"baseline_{name}", *map(str, arguments)]


def time_once(command):
    start = time.perf_counter()
    # GNU time gives the peak memory; a child of Python would count Python's own.
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(f"failed: {shlex.join(map(str, command))}\n{done.stderr}")
    return Timing(seconds, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)


def time_together(repeats, *commands, summary=statistics.median, own_clock=(), tidy=None):
    """Each command's time and greatest memory. They take turns, so drift hits all alike.

    The commands numbered in `own_clock` are timed by the seconds that they print. `tidy` is called
    before each run.
    """
    runs = [[] for _ in commands]
    for _ in range(repeats):
        for number, command in enumerate(commands):
            if tidy:
                tidy()
            run = time_once(command)
            if number in own_clock:
                run.seconds = run.json["seconds"]
            runs[number].append(run)
    return [
        Timing(summary([run.seconds for run in same]), max(run.megabytes for run in same), same[0].output)
        for same in runs
    ]


def require_agreement(name, ours, theirs, walkers):
    """A fast wrong answer is no result: two estimates must lie within six standard errors."""
    error = math.sqrt(ours * (1 - ours) * sum(1 / count for count in walkers))
    if abs(ours - theirs) > 6 * error + 1e-9 * ours:
        sys.exit(f"{name}: Sojourn gives {ours}, but the baseline gives {theirs}")


def header(*columns):
    print("\n| " + " | ".join(columns) + " |\n|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)
