import copy
import math
import multiprocessing
import pickle
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import sojourn


def test_a_chance_below_floats_is_no_zero(knight):
    result = sojourn.exact(knight, steps=4000, curve=True)
    assert result.survival is None and -500 < result.log10_survival < -490
    assert np.isnan(result.curve.survival[-1]) and result.curve.log10_survival[-1] == result.log10_survival
    with pytest.warns(sojourn.Note, match="log10"):
        assert np.count_nonzero(result.position) == 32
    assert np.logaddexp.reduce(result.log10_position.ravel() * math.log(10)) == pytest.approx(
        result.log10_survival * math.log(10)
    )
    assert np.isnan(result.table("position").chance).all()


def test_zero_and_infinity():
    doomed = sojourn.exact(sojourn.Walk(size=(2, 2), moves="knight", start=(0, 0), steps=1), rational=True)
    assert (doomed.survival, doomed.log10_survival, doomed.fraction) == (0, -math.inf, Fraction(0))
    held = sojourn.lifetime(sojourn.Chain(edges=[(0, 1), (0, 2), (3, 2)], start=0, exits={"inf": [2]}), rational=True)
    assert (held.mean_lifetime, held.fraction, held.exit_means["never"]) == (math.inf,) * 3
    assert held.lifetime_by_start[[0, 3]].tolist() == [math.inf, 1]


def test_maps_of_other_boards():
    shifted = sojourn.exact(sojourn.Walk(bounds=[(-1, 1), (5, 6), (0, 3)], moves="nearest", start=(0, 5, 0), steps=1))
    assert (shifted.position.shape, shifted.origin("position")) == ((3, 2, 4), (-1, 5, 0))
    assert np.argwhere(shifted.position).tolist() == [[0, 0, 0], [1, 0, 1], [1, 1, 0], [2, 0, 0]]
    line = sojourn.exact(sojourn.Walk(bounds=[(-math.inf, math.inf)], moves="nearest", start=[10], steps=2))
    assert (line.position.tolist(), line.origin("position")) == ([0.25, 0, 0.5, 0, 0.25], (8,))
    assert line.to_dataframe("position").axis0.tolist() == [8, 10, 12]


def test_large_results_print_and_convert(knight):
    assert sojourn.exact(knight, rational=True, steps=500).to_dataframe().paths[0] > 10**308
    long = sojourn.exact(knight, curve=True, steps=500)
    assert repr(long).count("\n") < 60 and str(long).count("\n") > 500
    swept = sojourn.run(knight.replace(steps=3), sweep={"steps": [1, 2]}, walkers=100).to_dataframe()
    assert swept.exact_survival.tolist() == [0.25, 0.1875]


def test_text_stays_text():
    name = "<script>&"
    result = sojourn.run(sojourn.Chain(edges=[("a", name), ("a", "a")], start="a", steps=2), walkers=100, title=name)
    for shown in (result, sojourn.lifetime(sojourn.Chain(edges=[("a", name)], start="a"))):
        assert "<script>" not in shown._repr_html_()
        assert all(ElementTree.fromstring(figure.svg).tag.endswith("svg") for figure in shown.figures)
    assert "&lt;script&gt;" in result.html


def test_single_walkers(knight):
    few = sojourn.sample(knight, walkers=700, paths=True, seed=4, threads=1)
    many = sojourn.sample(knight, walkers=100_000, seed=4, threads=3)
    assert (few.lifetimes == many.lifetimes[:700]).all() and (few.exits == many.exits[:700]).all()
    assert (many.alive == (many.lifetimes == 11)).all() and (many.alive == (many.exits == "")).all()
    assert [len(path) for path in few.paths] == few.lifetimes.tolist()
    assert {tuple(sorted(abs(move))) for path in few.paths for move in np.diff(path, axis=0)} == {(1, 2)}
    # Five standard errors: a right sampler fails about once in 400,000 times.
    for name, chance in sojourn.exact(knight, law=True).exits.items():
        assert abs(np.mean(many.exits == name) - chance) < 5 * math.sqrt(chance / 100_000)
    assert sojourn.audit(knight, many.lifetimes)


def test_results_pickle(knight):
    lifetimes = sojourn.sample(knight).lifetimes
    for result in [
        sojourn.exact(knight, curve=True),
        sojourn.simulate(knight),
        sojourn.lifetime(knight),
        sojourn.show(knight),
        sojourn.run(knight),
        sojourn.validate(knight, walkers=1000, replications=20),
        sojourn.audit(knight, lifetimes),
    ]:
        again = pickle.loads(pickle.dumps(copy.deepcopy(result)))
        assert (type(again), again.to_dict(), repr(again)) == (type(result), result.to_dict(), repr(result))
        assert again.figures == result.figures != []
        if hasattr(result, "visits"):
            assert (again.visits == result.visits).all()
    assert (pickle.loads(pickle.dumps(sojourn.sample(knight))).lifetimes == lifetimes).all()


def test_maps_that_were_found_travel(knight, monkeypatch):
    result = sojourn.lifetime(knight, maps=True)
    again = pickle.loads(pickle.dumps(result))
    monkeypatch.delattr(sojourn._core, "lifetime")
    assert (again.visits == result.visits).all() and again.exits_by_start.keys() == result.exits.keys()


def test_a_pickled_model_carries_its_files():
    Path("m.txt").write_text("S..\n.#.\n...\n")
    Path("m.toml").write_text("[walk]\nmap = 'm.txt'\nmoves = 'king'\nsteps = 3\n[simulate]\nseed = 7\n")
    model = sojourn.load("m.toml").replace(steps=2)
    expected = sojourn.simulate(model).survivors
    Path("m.txt").write_text("S.\n")
    Path("m.toml").unlink()
    again = sojourn.simulate(pickle.loads(pickle.dumps(model)))
    assert (again.survivors, again.seed, again.steps) == (expected, 7, 2)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_multiprocessing(knight, start):
    models = [
        knight,
        sojourn.Landscape(resistance=np.arange(1, 7).reshape(2, 3), mortality=0.2, start=(0, 0), steps=3),
        sojourn.Chain(edges=[("a", "a", 3), ("a", "b", 1)], start="a", steps=3),
    ]
    here = [sojourn.simulate(model).survivors for model in models]
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert [result.survivors for result in pool.map(sojourn.simulate, models)] == here
        with pytest.raises(sojourn.InputError, match="no map|expected"):
            pool.map(sojourn.exact, [None])


def test_a_result_outlives_a_failed_write(knight):
    Path("out").mkdir()
    Path("out/.sojourn-files").mkdir()
    Path("out/.sojourn-files/in the way").touch()
    with pytest.raises(sojourn.Error) as caught:
        sojourn.exact(knight, out="out")
    assert caught.value.result.survival == sojourn.exact(knight).survival


def test_without_evidence_there_is_no_estimate(knight):
    found = sojourn.simulate(knight, steps=400, method="importance", guide=False, walkers=50, curve=True, quiet=True)
    assert (found.evidence, found.survival, found.log10_survival) == ("none", None, None)
    assert found.proven_lower < sojourn.exact(knight, steps=400).survival < found.proven_upper
    assert np.isnan(found.curve.log10_survival[-1])
    assert sojourn.simulate(knight, steps=400).evidence == "proof"


def test_audits_of_tables(knight):
    rng = np.random.default_rng(3)
    curve = sojourn.exact(knight, steps=5, curve=True).curve.survival
    deaths = rng.multinomial(50_000, [*-np.diff(curve), curve[-1]])
    alive = {"step": range(6), "survivors": 50_000 - np.cumsum([0, *deaths[:-1]])}
    assert sojourn.audit(knight, survivors=alive, steps=5, quiet=True).verdict == "passed"
    runs = {"survivors": rng.binomial(400, curve[-1], 600), "walkers": [400] * 600}
    assert sojourn.audit(knight, estimates=runs, steps=5, quiet=True)
    few = sojourn.audit(knight, estimates={name: column[:5] for name, column in runs.items()}, steps=5, quiet=True)
    assert few.verdict == "inconclusive"
    assert not few
