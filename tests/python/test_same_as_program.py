"""The module finds the program's numbers, for each kind of model and each command."""

import csv
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import sojourn

RESISTANCE = [[1, 2.5, 3], [0.1, np.nan, 6], [7, 8, 1]]
MODELS = {
    "walk": (
        lambda: sojourn.Walk(
            map=np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]]),
            moves="king",
            start=(0, 0),
            kill="x0 / n",
            steps=4,
            parameters={"n": 30},
        ),
        "[parameters]\nn = 30\n[walk]\nmap = ['...', '.#.', '...']\nmoves = 'king'\nstart = [0, 0]\nkill = 'x0 / n'",
    ),
    "chain": (
        lambda: sojourn.Chain(
            matrix=np.array([[0.1, 0.6, 0.3], [0.5, 0.25, 0.25], [0, 0, 1]]), start=0, exits={"end": [2]}, steps=4
        ),
        "[chain]\nmatrix = [[0.1, 0.6, 0.3], [0.5, 0.25, 0.25], [0, 0, 1]]\nstart = 0\nexits = { end = [2] }",
    ),
    "landscape": (
        lambda: sojourn.Landscape(
            resistance=np.array(RESISTANCE),
            mortality=0.1,
            directions=4,
            targets={"pond": [(2, 2)]},
            start=(0, 0),
            steps=4,
        ),
        f"[landscape]\nresistance = {RESISTANCE}\nmortality = 0.1\ndirections = 4\ntargets = {{ pond = [[2, 2]] }}\n"
        "start = [0, 0]",
    ),
}


@pytest.fixture(params=[(kind, way) for kind in MODELS for way in ("keywords", "load")], ids="-".join)
def model(request):
    kind, way = request.param
    Path("m.toml").write_text(MODELS[kind][1] + "\nsteps = 4\n")
    made = MODELS[kind][0]() if way == "keywords" else sojourn.load("m.toml")
    assert type(made).__name__.lower() == kind
    return made


def numbers(fields):
    """Less what tells how the model was given."""
    return {key: value for key, value in fields.items() if key not in ("run", "config", "digest", "walk")}


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        ("exact", {"curve": True, "rational": True, "law": True}),
        ("exact", {"exit": "any", "steps": 9}),
        ("simulate", {"walkers": 5000, "seed": 2**64 - 1, "curve": True, "law": True, "interval": "wilson"}),
        ("simulate", {"method": "auto", "precision": 0.05, "steps": 60, "seed": 3}),
        ("simulate", {"method": "splitting", "population": 100, "replicates": 40, "confidence": 0.9}),
        ("lifetime", {"rational": True}),
        ("lifetime", {"only": "mean,exits"}),
        ("run", {"walkers": 3000, "seed": 5}),
        ("validate", {"walkers": 500, "replications": 30}),
    ],
)
def test_commands(model, program, command, keywords):
    flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in keywords.items()]
    ours = getattr(sojourn, command)(model, quiet=True, **keywords)
    assert numbers(ours.to_dict()) == numbers(program(command, "m.toml", *flags))
    for name in ours.to_dict():
        getattr(ours, name)
    assert len(ours.to_dataframe()) > 0
    assert "<img" in ours._repr_html_()


def test_leaps(program):
    walk = sojourn.Walk(size=2001, moves="nearest", start="center", steps=10**6)
    flags = "--size 2001 --moves nearest --start center --steps 1e6 --method leap --walkers 500".split()
    assert numbers(sojourn.simulate(walk, method="leap", walkers=500).to_dict()) == program("simulate", *flags)


def test_show(model, program):
    assert sojourn.show(model).summary == program("show", "m.toml")["summary"]
    assert str(model) == repr(sojourn.show(model))


def test_audit(model, program):
    lifetimes = sojourn.sample(model, walkers=20_000, seed=1).lifetimes
    np.savetxt("t.csv", lifetimes, "%d")
    theirs = numbers(program("audit", "m.toml", "--lifetimes", "t.csv"))
    assert theirs["passed"]
    assert numbers(sojourn.audit(model, lifetimes).to_dict()) == theirs
    assert numbers(sojourn.audit(model, Path("t.csv")).to_dict()) == theirs
    values, counts = np.unique(lifetimes, return_counts=True)
    assert sojourn.audit(model, values, counts=counts).cells == sojourn.audit(model, lifetimes).cells
    assert not sojourn.audit(model, lifetimes + 1)


def test_shards_merge_from_stored_copies_of_arrays(model, program):
    keywords = {"walkers": 300_000, "sweep": {"steps": [3, 4]}}
    for number in (1, 2):
        assert sojourn.run(model, out=str(number), shard=(number, 2), **keywords).shard == number
    whole = sojourn.run(model, **keywords).to_dict()["points"]
    assert program("merge", "1", "2", "--out", "a")["points"] == whole
    assert sojourn.merge(["1", "2"], out="b").to_dict()["points"] == whole
    assert sojourn.report("b").to_dict()["points"] == whole
    assert sojourn.run(model, out="b", quiet=True, **keywords).run.walkers_drawn == 0


def test_guides_are_looked_for_in_the_folder_that_is_named():
    walk = sojourn.Walk(size=(8, 8), moves="knight", start=(0, 0), steps=3)
    sojourn.run(walk, walkers=1000, out="first", shard=(1, 2))
    with pytest.raises(sojourn.InputError, match="first holds no fitted guide"):
        sojourn.run(walk, walkers=1000, out="second", shard=(2, 2), guides_from=Path("first"))


def test_maps(model, program):
    program("lifetime", "m.toml", "--out", "life")
    program("exact", "m.toml", "--out", "horizon")
    life, horizon = sojourn.lifetime(model), sojourn.exact(model)
    exit_name, hitting = next(iter(life.exits_by_start.items()))
    for array, file, column in [
        (life.visits, "life/visits", "visits"),
        (life.deaths, "life/visits", "deaths"),
        (life.lifetime_by_start, "life/lifetime_by_start", "mean_lifetime"),
        (life.quasi_stationary, "life/quasi_stationary", "chance"),
        (hitting, "life/lifetime_by_start", f"exit:{exit_name}"),
        (horizon.position, "horizon/position", "chance"),
        (horizon.by_start, "horizon/by_start", "survival"),
        (10**horizon.log10_visits, "horizon/visits", "visits"),
    ]:
        is_chain = isinstance(model, sojourn.Chain)
        assert array.shape == ((3,) if is_chain else (3, 3))
        rest = array.copy()
        for row in csv.DictReader(Path(f"{file}.csv").read_text().splitlines()):
            cell = model.states.index(row["state"]) if is_chain else (int(row["axis0"]), int(row["axis1"]))
            assert array[cell] == pytest.approx(float(row[column]), rel=1e-12)
            rest[cell] = 0
        assert np.nansum(rest) == 0
        assert is_chain or np.isnan(array[1, 1])


def test_files_are_the_programs(model, program):
    program("lifetime", "m.toml", "--out", "theirs")
    sojourn.lifetime(model, out="ours")
    assert Path("ours/visits.csv").read_text() == Path("theirs/visits.csv").read_text()


@pytest.mark.parametrize("command", ["show", "exact", "simulate", "lifetime", "audit", "run", "validate"])
def test_every_flag_is_a_keyword(command):
    text = subprocess.run(["sojourn", command, "--help"], capture_output=True, text=True).stdout
    flags = {flag.replace("-", "_") for flag in re.findall(r"^  --([a-z-]+)", text, re.MULTILINE)}
    function = getattr(sojourn, command)
    with pytest.raises(sojourn.InputError) as refusal:  # it lists the keywords
        function(sojourn.Walk(size=3, moves="nearest", start=1), *[[1]] * (command == "audit"), zzzz=1)
    keywords = set(str(refusal.value).rpartition(": ")[2].split(", ")) | function.__annotations__.keys()
    assert "steps" in flags
    assert flags - keywords <= {"json", "no_mpi", "replications", "from"}  # that is from_


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ({"start": (9, 0)}, "start = [9, 0]"),
        ({"start": (0, 0), "kill": 2}, "start = [0, 0]\nkill = 2"),
        ({"stepz": 3}, "stepz = 3"),
        ({"start": (0, 0), "kill": "1 / (x0"}, "start = [0, 0]\nkill = '1 / (x0'"),
    ],
)
def test_errors_have_the_programs_cause(keys, text):
    Path("m.toml").write_text(f"[walk]\nsize = [8, 8]\nmoves = 'knight'\n{text}\n")
    theirs = subprocess.run(["sojourn", "show", "m.toml"], capture_output=True, text=True).stderr
    with pytest.raises(ValueError) as caught:
        sojourn.Walk(size=(8, 8), moves="knight", **keys)
    assert isinstance(caught.value, sojourn.InputError)
    assert str(caught.value) == re.sub(r"sojourn: error: m.toml:\d+", "Walk", theirs).rstrip("\n")
