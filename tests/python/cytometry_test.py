import json
import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import texelnet
from texelnet import SOM, read_fcs

DATA = Path(os.environ.get("TEXELNET_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
DATA /= "cytometry"
LINEAGE = ["CD8", "TCRyd", "TCRb", "NK1/1", "CD4", "CD19", "CD3"]
pytestmark = [
    pytest.mark.skipif(not DATA.exists(), reason=f"{DATA} is missing; set TEXELNET_DATA"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]


def test_the_stored_values_of_each_instrument_are_those_of_other_readers():
    expected = json.loads((DATA / "expected.json").read_text())
    assert len(expected) == 9
    for name, wanted in expected.items():
        file = read_fcs(DATA / name, stored=True)
        assert list(file.values.shape) == wanted["shape"], name
        assert file.channels == [channel.strip() for channel in wanted["channels"]]
        assert file.markers == [marker.strip() for marker in wanted["markers"]]
        assert file.values[0].tolist() == wanted["first_row"]
        np.testing.assert_allclose(file.values.sum(0, float), wanted["column_sums"], rtol=1e-9)


def test_compensation_and_logicle_give_the_published_values():
    ours = read_fcs(DATA / "not_preprocessed.fcs", compensate=True, transform="logicle")
    np.testing.assert_allclose(ours.values, read_fcs(DATA / "ff.fcs").values, rtol=0, atol=1e-5)


def labelled_sets():
    gates = pd.read_csv(DATA / "gating_result.csv", header=None)[0]
    yield read_fcs(DATA / "ff.fcs", LINEAGE).values, gates, 10, 0.899
    marrow = pd.read_csv(DATA / "samusik_subset.csv")
    yield marrow.drop(columns="label"), marrow["label"], 24, 0.781


def test_the_recipe_finds_the_gated_populations_as_well_as_flowsom():
    for cells, labels, clusters, flowsom in labelled_sets():
        gated = (labels != "Unlabeled").to_numpy()
        recipe = SOM(10, sigma=0.4, n_clusters=clusters, linkage="average")
        assert adjusted_rand_score(labels[gated], recipe.fit_predict(cells)[gated]) > flowsom - 0.02


def test_a_map_keeps_how_its_files_are_read(program, tmp_path):
    raw = DATA / "not_preprocessed.fcs"
    som = SOM(5, n_clusters=4, linkage="average", backend="cpu")
    som.fit_files(raw, LINEAGE, compensate=True, transform="logicle").save(tmp_path / "map")
    cells = read_fcs(raw, LINEAGE, compensate=True, transform="logicle").values
    units = np.linalg.norm(cells[:, None] - som.codebook_.reshape(25, 7), axis=2).argmin(1)
    clusters = som.clusters_.ravel()[units]
    for again in (som, pickle.loads(pickle.dumps(som)), texelnet.load(tmp_path / "map")):
        assert np.array_equal(again.predict(raw), clusters)
    with pytest.raises(ValueError, match="compensates"):
        som.predict(cells)

    tables = som.map_files([raw])
    assert (tables.samples, tables.columns) == (["not_preprocessed"], LINEAGE)
    assert tables.counts.tolist() == [np.bincount(clusters).tolist()]
    medians = pd.DataFrame(cells).groupby(clusters).median()
    np.testing.assert_allclose(tables.medians, medians, atol=1e-6)
    (tmp_path / "raw.fcs").symlink_to(raw)
    program("som map map raw.fcs --clusters 4 --linkage average --shares shares.csv")
    shares = pd.read_csv(tmp_path / "shares.csv").iloc[:, 2:]
    np.testing.assert_allclose(shares, tables.shares, atol=1e-7)
