"""The benchmarks. docs/performance.md gives the method and the current figures."""

import argparse
import os
import platform
import re
import tempfile
from pathlib import Path

from chains import chains
from continuous import continuous
from costs import maps, rare, scaling, truth
from fitted import fitted
from lifetimes import lifetimes
from long_runs import long_runs
from measure import KNIGHT, Bench, time_once
from processes import processes
from python_calls import python
from slow_paths import slow_paths
from speed import speed
from varying import varying

SECTIONS = {section.__name__: section for section in [
    speed, slow_paths, chains, continuous, processes, varying, lifetimes, scaling, long_runs, maps, truth, rare,
    fitted, python]}


def processor():
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return found[1] if found else platform.machine()


def main():
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--kernel", default="auto")
    parser.add_argument("--no-peers", action="store_true", help="leave out Numba and SciPy")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"unknown section {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        peers = None if options.no_peers else os.environ.get("SOJOURN_PEER_PYTHON")
        bench = Bench(Path(folder), options.repeats, options.kernel, peers)
        kernel = time_once(bench.sojourn(f"exact {KNIGHT}")).json["run"]["kernel"]
        print(f"{processor()}, {kernel} kernel; whole processes, median of {options.repeats}")
        for name in options.sections or SECTIONS:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
