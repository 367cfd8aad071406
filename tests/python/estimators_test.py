import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import texelnet
from texelnet import GNG, MLP, SOM, KohonenClassifier

X, Y = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "=virginica"])[Y]
MAKERS = [
    lambda: MLP(8, epochs=50, backend="cpu"),
    lambda: SOM((4, 3), backend="cpu"),
    lambda: KohonenClassifier(3, backend="cpu"),
    lambda: GNG(8, backend="cpu"),
]
each_kind = pytest.mark.parametrize("make", MAKERS, ids=["mlp", "som", "kohonen", "gng"])


def known_failures(estimator):
    """notebook_test.py compares the codebooks instead, on enough rows."""
    reason = "with more units than rows, units coincide, and rounding picks among them"
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(checks, reason) if isinstance(estimator, SOM) else {}


@parametrize_with_checks(
    [MLP(), MLP(task="regress"), SOM(), KohonenClassifier(), GNG()],
    expected_failed_checks=known_failures,
)
def test_scikit_learn_accepts(estimator, check):
    check(estimator)


def nearest(rows, units):
    return np.linalg.norm(rows[:, None] - units[None], axis=2).argmin(1)


def test_predictions_follow_from_the_attributes():
    som = SOM((5, 3)).fit(X)
    assert som.codebook_.shape == (3, 5, 4)
    assert np.array_equal(som.labels_, nearest(X, som.codebook_.reshape(-1, 4)))
    assert np.array_equal(som.transform(X), np.stack(np.divmod(som.labels_, 5), 1))
    assert np.array_equal(som.hits_.ravel(), np.bincount(som.labels_, minlength=15))
    assert som.score(X) == pytest.approx(-som.quantization_error_)

    gas = GNG(12).fit(X + 1e9)
    assert np.array_equal(gas.predict(X + 1e9), nearest(X + 1e9, gas.nodes_))
    assert np.array_equal(*gas.components_[gas.edges_].T)

    kohonen = KohonenClassifier([1, 2, 3], normalise="none").fit(X, Y)
    classes = np.repeat(kohonen.classes_, kohonen.counts_)
    assert np.array_equal(kohonen.predict(X), classes[nearest(X, kohonen.prototypes_)])

    mlp = MLP(5, task="regress", activation="tanh").fit(X, X[:, :2] * 100)
    (first, second), (a, b) = mlp.coefs_, mlp.intercepts_
    np.testing.assert_allclose(mlp.predict(X), np.tanh(X @ first + a) @ second + b, rtol=1e-5)


@each_kind
def test_any_layout_and_type_gives_the_same(make):
    whole = np.round(X * 10)
    wanted = make().fit(whole, Y).predict(whole)
    unaligned = np.frombuffer(b"x" + whole.astype("f4").tobytes(), "f4", offset=1)
    for rows in [
        *(whole.astype(kind) for kind in ["u1", "i2", "i8", "f2", ">f4", "g", "O"]),
        np.asfortranarray(whole, "f4"),
        np.repeat(whole.astype("f4"), 2, axis=1)[:, ::2],
        whole.astype("f4")[::-1].copy()[::-1],
        unaligned.reshape(whole.shape),
        whole.tolist(),
        pd.DataFrame(whole, columns=list("abcd")).astype({"a": "Int64", "b": "f4"}),
    ]:
        assert np.array_equal(make().fit(rows, Y).predict(rows), wanted)


@each_kind
def test_rows_are_never_changed(make):
    rows, estimator = X.astype("f4"), make()
    if "scale" in estimator.get_params():
        estimator.set_params(scale="standard")
    estimator.fit(rows, Y).predict(rows)
    assert np.array_equal(rows, X.astype("f4"))


@each_kind
def test_pickles_and_files_keep_the_model(make, tmp_path):
    frame = pd.DataFrame(X, columns=["a", "b", "c", "длина"])
    for labels in (NAMES, Y * 2.0 - 1):
        fitted = make().fit(frame, labels)
        fitted.save(tmp_path / "model")
        for again in (pickle.loads(pickle.dumps(fitted)), texelnet.load(tmp_path / "model")):
            assert np.array_equal(again.predict(frame), fitted.predict(frame))
    with pytest.raises(ValueError, match="feature names"):
        fitted.predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("command", "estimator"),
    [
        ("mlp train --hidden 8 --target kind", MLP(8, validation=0.1)),
        (
            "som train --size 4x3 --scale standard --label-column kind",
            SOM((4, 3), scale="standard"),
        ),
        ("kohonen train --refine --label-column kind", KohonenClassifier(refine=True)),
    ],
)
def test_the_program_trains_the_same_file(command, estimator, program, tmp_path):
    frame = pd.DataFrame(X, columns=list("abcd"))
    frame.assign(kind=Y).to_csv(tmp_path / "iris.csv", index=False)
    program(f"{command} iris.csv -o theirs -b cpu")
    estimator.set_params(backend="cpu").fit(frame, Y).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_the_program_grows_the_same_graph(program, tmp_path):
    np.save(tmp_path / "iris.npy", X)
    program("gng fit iris.npy -o theirs")
    GNG().fit(X).save(tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_stored_files_and_pickles_open(stored):
    table = pd.read_csv(stored / "xor.csv")
    rows = table.drop(columns="kind")
    for name in ("mlp-1", "kohonen-1"):
        assert texelnet.load(stored / f"{name}.safetensors").score(rows, table["kind"]) == 1
    assert texelnet.load(stored / "som-1.safetensors").score(rows) == 0
    assert texelnet.load(stored / "gng-1.safetensors").score(rows.to_numpy()) > -0.05
    for estimator, wanted in pickle.loads((stored / "estimators-1.pickle").read_bytes()):
        assert estimator.predict(rows).tolist() == wanted


def test_pipelines_and_searches():
    for last in (MLP(), KohonenClassifier(normalise="none")):
        assert cross_val_score(make_pipeline(StandardScaler(), last), X, NAMES).mean() > 0.9
    pipeline = make_pipeline(SOM(scale="standard"), LogisticRegression())
    assert GridSearchCV(pipeline, {"som__size": [3, 6]}, n_jobs=2).fit(X, Y).best_score_ > 0.8
    named = SOM().set_output(transform="pandas").fit_transform(X)
    assert list(named.columns) == ["row", "column"]


def test_a_map_takes_sparse_rows_missing_cells_and_a_codebook():
    rows = np.where(X > 3, X, 0)
    dense = SOM(3, start=rows[::17]).fit(rows)
    sparse = SOM(3, start=rows[::17].reshape(3, 3, 4)).fit(scipy.sparse.coo_array(rows))
    np.testing.assert_allclose(sparse.codebook_, dense.codebook_, atol=1e-5)
    holes = [[np.nan] * 4, [np.nan, *dense.codebook_[2, 1, 1:]]]
    assert dense.transform(holes).tolist() == [[-1, -1], [2, 1]]
    clustered = SOM(6, n_clusters=2).fit(X)
    assert set(clustered.predict(X[:50])) == {clustered.labels_[0]} != {clustered.labels_[-1]}


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (SOM(size=(3, 0)), "size must be whole, from 1"),
        (SOM(epochs=2.5), "epochs must be whole"),
        (SOM(grid="round"), "grid must be one of 'rectangular', 'hexagonal', not 'round'"),
        (SOM(3, start=X), "a row for each unit"),
        (SOM(2, n_clusters=5), "n_clusters"),
        (SOM(backend="gl-compute"), "backend must be"),
        (MLP(hidden="wide"), "hidden must be"),
        (MLP(learning_rate=float("nan")), "learning_rate"),
        (KohonenClassifier([1, 2]), "3 classes"),
        (KohonenClassifier(deskew=True), "picture_width"),
        (GNG(nodes=1), "nodes must be"),
    ],
)
def test_wrong_parameters_are_named(estimator, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(X, Y)


def test_bad_files_raise(tmp_path, stored):
    with pytest.raises(FileNotFoundError):
        texelnet.load(tmp_path / "absent")
    (tmp_path / "cut").write_bytes((stored / "som-1.safetensors").read_bytes()[:-5])
    with pytest.raises(ValueError, match="cut"):
        texelnet.load(tmp_path / "cut")
    with pytest.raises(ValueError, match="is no model"):
        texelnet.load(stored / "mlp-checkpoint-1.safetensors")
    with pytest.raises(OSError, match="cannot be written"):
        SOM().fit(X).save(tmp_path / "no/folder")
