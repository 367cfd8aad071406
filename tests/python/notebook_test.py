from collections import Counter

import numpy as np
import pytest
from sklearn.datasets import load_iris

import texelnet
from texelnet import GNG, SOM

X, Y = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "<b>versicolor", "virginica"])[Y]


def test_a_map_keeps_all_the_labels_of_each_unit(tmp_path):
    som = SOM((4, 3)).fit(X, NAMES)
    som.save(tmp_path / "map")
    wanted = {divmod(unit, 4): Counter(NAMES[som.labels_ == unit]) for unit in range(12)}
    for again in (som, texelnet.load(tmp_path / "map")):
        assert again.label_counts_ == wanted
        for place, counts in wanted.items():
            assert counts[again.unit_labels_[place]] == max(counts.values(), default=0)
    assert set(SOM((4, 3)).fit(X, Y).unit_labels_.flat) - {None} == {0, 1, 2}


def test_distances_and_inverse_transform_follow_from_the_codebook():
    som = SOM((5, 3)).fit(X)
    distances = np.linalg.norm(X - som.inverse_transform(som.transform(X)), axis=1)
    np.testing.assert_allclose(som.distances(X), distances, atol=1e-5)
    assert np.isnan(som.inverse_transform([[-1, -1]])).all()
    with pytest.raises(ValueError, match="5x3"):
        som.inverse_transform([[3, 0]])


def test_a_whole_weight_repeats_a_row():
    weights = np.arange(150) % 4
    weighted = SOM(4, scale="standard").fit(X, sample_weight=weights)
    repeated = SOM(4, scale="standard").fit(X.repeat(weights, axis=0))
    np.testing.assert_allclose(weighted.codebook_, repeated.codebook_, atol=1e-4)


@pytest.mark.parametrize("mode", ["batch", "online"])
def test_partial_fit_learns_from_further_rows(mode):
    som = SOM(4, mode=mode).partial_fit(X[:100], Y[:100])
    before = som.distances(X[100:]).mean()
    for _ in range(10):
        som.partial_fit(X[100:], Y[100:])
    assert som.distances(X[100:]).mean() < 0.8 * before
    assert som.distances(X[:50]).mean() < 0.6
    assert som.hits_.sum() == 600
    assert sum(som.label_counts_.values(), Counter()) == {0: 50, 1: 50, 2: 500}


@pytest.mark.parametrize(
    "kind", ["umatrix", "hits", "components", "labels", "clusters", "codebook", "tree", "heatmap"]
)
def test_a_plot_is_the_programs(kind, program, tmp_path):
    som = SOM((4, 3)).fit(X, NAMES)
    som.save(tmp_path / "map")
    program(f"som plot map --kind {kind} --glyph pie -o theirs.png")
    picture = som.plot(kind, glyph="pie")
    assert picture._repr_png_() == (tmp_path / "theirs.png").read_bytes()
    picture.save(tmp_path / "ours.svg")
    drawn = (tmp_path / "ours.svg").read_text()
    assert "<svg" in drawn and "<b>" not in drawn


def test_a_gas_follows_frames_and_its_nodes_keep_their_ids(tmp_path):
    random = np.random.default_rng(0)
    still = random.random((1000, 2))

    def frame(x):
        return np.vstack([still, random.random((1000, 2)) + [x, 0]])

    def places(gas):
        return dict(zip(gas.node_ids_.tolist(), gas.nodes_, strict=True))

    gas = GNG(60).partial_fit(frame(3))
    first = places(gas)
    gas.save(tmp_path / "gas")
    second = places(gas.partial_fit(frame(3.05)))
    assert len(first.keys() & second.keys()) > 45
    assert max(np.linalg.norm(first[i] - second[i]) for i in first.keys() & second.keys()) < 0.5
    assert all(i > max(first) for i in second.keys() - first.keys())

    for _ in range(3):
        gas.partial_fit(frame(8))
    assert gas.rms_error_ < 0.15
    assert len(set(gas.node_ids_)) == len(gas.nodes_)
    assert texelnet.load(tmp_path / "gas").node_ids_.tolist() == list(first)
