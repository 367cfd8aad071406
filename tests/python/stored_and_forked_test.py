import multiprocessing

import numpy as np
import pytest

import texelnet
from texelnet import GNG, MLP, SOM, KohonenClassifier

X = np.random.default_rng(0).normal(size=(3000, 4))


def fit_in_worker(_):
    MLP(4, epochs=1, backend="cpu").fit(X, X[:, 0] > 0)
    return SOM(4, epochs=1, backend="cpu").fit(X).labels_


def test_a_forked_worker_trains_after_its_parent_has():
    wanted = fit_in_worker(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.map_async(fit_in_worker, [0]).get(120)[0], wanted)


def test_a_saved_map_keeps_its_clusters(tmp_path):
    som = SOM(5, n_clusters=3, epochs=1).fit(X)
    som.save(tmp_path / "map")
    loaded = texelnet.load(tmp_path / "map")
    assert loaded.n_clusters == 3
    assert np.array_equal(loaded.predict(X), som.labels_)


@pytest.mark.parametrize("classes", [["007", "7"], ["1.0", "1e3"], [2, 10]])
def test_saved_classes_stay_as_they_were(tmp_path, classes):
    KohonenClassifier(1, epochs=1).fit(X[:20], classes * 10).save(tmp_path / "model")
    assert texelnet.load(tmp_path / "model").classes_.tolist() == classes


def test_a_graph_leaves_as_ply_by_its_own_method(tmp_path):
    gas = GNG(5).fit(X[:50, :3])
    with pytest.warns(UserWarning, match="export_graph"):
        gas.save(tmp_path / "model.ply")
    assert np.array_equal(texelnet.load(tmp_path / "model.ply").nodes_, gas.nodes_)
    gas.export_graph(tmp_path / "graph.ply")
    assert "element vertex 5\n" in (tmp_path / "graph.ply").read_text()


def test_masked_values_are_missing_cells():
    hidden = X > 1
    masked = SOM(3, epochs=1).fit(np.ma.array(np.where(hidden, 1e6, X), mask=hidden))
    assert np.array_equal(
        masked.codebook_, SOM(3, epochs=1).fit(np.where(hidden, np.nan, X)).codebook_
    )
