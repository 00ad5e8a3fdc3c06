"""The GIL, Ctrl-C, progress and warnings. No test is timed: work that went on would never end."""

import _thread
import faulthandler
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import pytest

import sojourn

ENDLESS = {
    "simulate": {"walkers": 1e15},
    "exact": {"size": (2000, 2000), "start": "center", "steps": 10**7, "kill": "x0 / 1e6"},
    "sample": {"boundary": "wrap", "steps": 10**9, "walkers": 1e6},
    "run": {"walkers": 1e15},
    "validate": {"walkers": 1e12},
}


@pytest.fixture(autouse=True)
def hears_interrupts():
    """A shell starts its background jobs with SIGINT ignored. Work that is not stopped ends the run."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    faulthandler.dump_traceback_later(120, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("command", ENDLESS)
def test_another_thread_runs_and_can_interrupt(knight, command):
    begun = threading.Event()
    interrupter = threading.Thread(target=lambda: begun.wait() and _thread.interrupt_main(), daemon=True)
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        getattr(sojourn, command)(knight, progress=lambda share: begun.set(), **ENDLESS[command])
    interrupter.join()


def test_an_interrupted_run_keeps_its_work():
    script = "sojourn.run(sojourn.Walk(size=(8, 8), moves='knight', start=(0, 0), steps=10), walkers=1e12, out='r', "
    script = f"import os, sojourn\n{script}progress=lambda share: share > 1e-5 and os.kill(os.getpid(), 2))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith("KeyboardInterrupt\n")
    assert Path("r/report.html").exists()
    partial = sojourn.report("r", quiet=True)
    assert partial.partial and partial.points[0].walkers > 0


def test_progress_shows_and_a_daemon_thread_ends_with_python():
    script = """
import io, sys, threading, time, sojourn
sys.stderr = io.StringIO()
knight = sojourn.Walk(size=(8, 8), moves="knight", start=(0, 0), steps=10)
threading.Thread(target=lambda: sojourn.simulate(knight, walkers=1e15), daemon=True).start()
while "left" not in sys.stderr.getvalue():
    time.sleep(0.05)
print(sys.stderr.getvalue())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and "%  about " in done.stdout


def test_an_estimates_warnings(knight):
    with pytest.warns(sojourn.Note, match="No walker survived") as caught:
        sojourn.simulate(knight, steps=200, walkers=10, method="plain")
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert sojourn.simulate(knight, steps=200, walkers=10, method="plain", quiet=True).warnings
