"""What storing, ranks and large sweeps cost."""

import os
import shutil

from measure import BUILD, KNIGHT, header, row, time_together

WALK = '[walk]\nsize = [25, 25]\nmoves = "knight"\nstart = [12, 12]\nsteps = 100\n'


def long_runs(bench):
    results = bench.folder / "results"

    def run(name, text, threads):
        (bench.folder / name).write_text(WALK + text)
        return bench.sojourn(f"run {bench.folder / name} --out {results}", threads, json=False)

    def compare(name, against, *commands):
        # Differences of a few percent need the least times: a disturbance only ever adds.
        one, other = time_together(bench.repeats, *commands, summary=min,
                                   tidy=lambda: shutil.rmtree(results, ignore_errors=True))
        row(name, f"{one.seconds:.2f} s", against, f"{other.seconds:.2f} s", f"{one.seconds / other.seconds:.3f}")

    header("long runs", "time", "against", "time", "ratio")
    compare("`run`, storing 4e9 walkers on two threads", "`simulate --curve --law`",
            run("one.toml", "[simulate]\nwalkers = 4e9", 2),
            bench.sojourn(f"simulate --method plain {KNIGHT} --walkers 4e9 --curve --law", 2))

    uneven = "[simulate]\nwalkers = 4e9\n[sweep]\nsteps = [10, 100, 400]"
    if (BUILD / "sojourn-mpi.so").exists() and shutil.which("mpirun"):
        os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        compare("three uneven points on two threads", "two ranks of one thread",
                run("uneven.toml", uneven, 2), ["mpirun", "-n", "2", *run("uneven.toml", uneven, 1)])

    def sweep(points):
        keys = f"steps = {list(range(5, 105, 5))}\nseed = {list(range(points // 20))}"
        return run(f"{points}.toml", f"[simulate]\nwalkers = 1e4\n[sweep]\n{keys}", 2)

    compare("10,000 points of 1e4 walkers", "1,000 points", sweep(10_000), sweep(1000))
