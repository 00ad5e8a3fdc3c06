"""Files that the real tools write with their defaults. R and igraph are tried where they are installed."""

import random
import shutil
import subprocess

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io

import sojourn


def with_r(call):
    def write(frame):
        if shutil.which("Rscript") is None:
            pytest.skip("R is not installed")
        frame.to_csv("given.csv", index=False)
        setup = "d <- read.csv('given.csv'); m <- xtabs(weight ~ source + target, d);"
        subprocess.run(["Rscript", "-e", setup + call], check=True)

    return write


def graph(frame):
    return nx.from_pandas_edgelist(frame, edge_attr="weight", create_using=nx.DiGraph)


def with_igraph(kind):
    def write(frame):
        named = frame.astype({"source": str, "target": str})
        made = pytest.importorskip("igraph").Graph.TupleList(named.itertuples(index=False), directed=True, weights=True)
        made.vs["id"] = made.vs["name"]
        made.write("f", format=kind)

    return write


def table(frame):
    return frame.pivot(index="source", columns="target", values="weight")


def dense(frame):
    return table(frame).reindex(index=range(6), columns=range(6)).fillna(0)


def write_market(frame):
    with open("f", "wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_matrix(dense(frame)))


EDGES = {
    "pandas": lambda frame: frame.to_csv("f"),
    "pandas with tabs": lambda frame: frame.to_csv("f", sep="\t", index=False),
    "pandas in UTF-16": lambda frame: frame.to_csv("f", sep=";", decimal=",", encoding="utf-16"),
    "NumPy": lambda frame: np.savetxt("f", frame),
    "NumPy with a header": lambda frame: np.savetxt("f", frame, delimiter=",", header="from,to,weight"),
    "NetworkX": lambda frame: nx.write_edgelist(graph(frame), "f"),
    "NetworkX with weights": lambda frame: nx.write_weighted_edgelist(graph(frame), "f"),
    "NetworkX as Pajek": lambda frame: nx.write_pajek(graph(frame), "f"),
    "igraph": with_igraph("ncol"),
    "igraph as Pajek": with_igraph("pajek"),
    "write.csv": with_r("write.csv(d, 'f')"),
    "write.csv2": with_r("write.csv2(d, 'f')"),
    "write.table": with_r("write.table(d, 'f')"),
    "write.table of a matrix": with_r("write.table(unname(as.matrix(d)), 'f')"),
}
MATRICES = {
    "pandas": lambda frame: dense(frame).to_csv("f"),
    "a pivot table": lambda frame: table(frame).to_csv("f"),
    "NumPy": lambda frame: np.savetxt("f", dense(frame)),
    "SciPy": write_market,
    "write.csv": with_r("write.csv(m, 'f')"),
    "write.table": with_r("write.table(m, 'f')"),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("key", "tool"), [("edges", tool) for tool in EDGES] + [("matrix", tool) for tool in MATRICES])
def test_a_tools_file_is_its_chain(key, tool, seed):
    draw = random.Random(seed)
    rows = [(a, b, draw.randint(1, 40) / 4) for a in range(5) for b in range(6) if b == a + 1 or draw.random() < 0.4]
    draw.shuffle(rows)
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"])
    (EDGES if key == "edges" else MATRICES)[tool](frame)
    weights = dense(frame).to_numpy()[:5]
    expected = np.linalg.solve(np.eye(5) - (weights / weights.sum(1, keepdims=True))[:, :5], np.ones(5))[0]
    keys = {"edges": "f"} if key == "edges" else {"matrix": "f", "values": "weights"}
    assert sojourn.lifetime(sojourn.Chain(**keys, start=0)).mean_lifetime == pytest.approx(expected, rel=1e-12)
