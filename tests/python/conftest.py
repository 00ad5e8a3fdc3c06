import json
import subprocess
from pathlib import Path

import pytest

import sojourn


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def knight():
    return sojourn.Walk(size=(8, 8), moves="knight", start=(0, 0), steps=10)


@pytest.fixture
def program():
    """Runs the program, and gives its JSON less what depends on the machine."""

    def call(*words):
        done = subprocess.run(["sojourn", *map(str, words), "--json"], capture_output=True, text=True)
        assert done.returncode in (0, 4), done.stderr
        return {key: value for key, value in json.loads(done.stdout).items() if key != "run"}

    return call
