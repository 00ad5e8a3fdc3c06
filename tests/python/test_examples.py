"""The code in docstrings, notebooks and the manual."""

import ast
import doctest
import importlib
import json
import pkgutil
import re
import warnings

import numpy as np
import pytest

import sojourn


def test_docstrings(root, monkeypatch):
    monkeypatch.chdir(root)
    names = {"np": np, "sojourn": sojourn} | {name: getattr(sojourn, name) for name in sojourn.__all__}
    modules = [importlib.import_module(f"sojourn.{found.name}") for found in pkgutil.iter_modules(sojourn.__path__)]
    counts = [doctest.testmod(module, globs=names) for module in [sojourn, *modules]]
    assert sum(count.failed for count in counts) == 0 and sum(count.attempted for count in counts) > 30


@pytest.mark.parametrize("name", ["knight", "landscape", "rare-overflow"])
def test_notebooks(root, name):
    cells = json.loads((root / "notebooks" / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    names, shown = {}, []
    for source in ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"):
        *body, last = ast.parse(source).body
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No walker survived")
            exec(ast.unparse(body), names)
            value = (eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), names)
        shown.append(getattr(value, "_repr_html_", lambda: "")())
    assert any("<img" in page for page in shown)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_manual(root, page):
    blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("file", ["pyproject.toml", "conda/recipe.yaml"])
def test_packages_have_the_librarys_version(root, file):
    assert re.search(r'version(?: =|:) "?([0-9.]+)', (root / file).read_text())[1] == sojourn.__version__
