"""PyTorch's and CuPy's arrays on a GPU, against the same values from the host."""

import numpy as np
import pytest

import texelnet
from texelnet import GNG, MLP, SOM, KohonenClassifier

torch = pytest.importorskip("torch")
cupy = pytest.importorskip("cupy")
if not torch.cuda.is_available():
    pytest.skip("there is no GPU", allow_module_level=True)

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(3, size=3000)
ROWS = (RANDOM.random((3, 36))[LABELS] + RANDOM.random((3000, 36)) / 2).astype("f4")


@pytest.fixture(params=["torch", "cupy"])
def send(request):
    return cupy.asarray if request.param == "cupy" else lambda x: torch.from_numpy(x).cuda()


def fetch(array):
    return cupy.from_dlpack(array).get()  # It fails for an array on the host.


def downloaded(work):
    before = texelnet._core.downloaded_bytes()
    return work(), texelnet._core.downloaded_bytes() - before


@pytest.mark.parametrize("model", ["ink", "paper"])
@pytest.mark.parametrize("output", ["mask", "probability", "grey"])
def test_pages_stay_on_the_gpu(model, output, scan, send):
    colour = np.stack([scan, scan // 2, scan[::-1], 255 - scan // 9], 2)
    for image in (scan, colour, colour[..., :3].copy(), (scan / 255).astype("f4")):
        wanted = texelnet.extract(image, model=model, output=output)
        page = send(image)
        found, size = downloaded(lambda p=page: texelnet.extract(p, model=model, output=output))
        assert type(found) is type(page)
        assert np.array_equal(fetch(found), wanted)
        assert size <= 4 or output == "grey" or model == "ink"  # Its guard needs the host.
    assert np.array_equal(fetch(texelnet.extract(send(scan).T)), texelnet.extract(scan.T))


@pytest.mark.parametrize("model", ["ink", "paper"])
def test_a_page_of_several_tiles(model, scan, send):
    page = np.tile(scan, (1, 40))
    found = texelnet.extract(send(page), model=model)
    assert np.array_equal(fetch(found), texelnet.extract(page, model=model))


@pytest.mark.parametrize("columns", [36, 35, 1])
@pytest.mark.parametrize(
    "options", [{}, {"scale": "standard", "start": "random"}, {"distance": "cosine"}]
)
def test_a_map_is_the_same(columns, options, send):
    rows = ROWS[:, :columns].copy()
    rows[3], rows[::7, 0] = np.nan, np.nan
    wanted = SOM(5, epochs=3, backend="cuda", **options).fit(rows)
    found = SOM(5, epochs=3, **options).fit(send(rows))
    np.testing.assert_allclose(found.codebook_, wanted.codebook_, atol=1e-5)
    assert np.array_equal(fetch(wanted.transform(send(rows))), wanted.transform(rows))


def test_predictions_of_a_map_stay_on_the_gpu(send):
    rows = ROWS.copy()
    rows[3], rows[5] = np.nan, 1e6
    som = SOM(6, n_clusters=3, backend="cuda").fit(ROWS)
    resident = send(rows)
    som.predict(resident)
    found, size = downloaded(lambda: som.predict(send(ROWS)))
    assert size <= 4
    assert np.array_equal(fetch(found), som.labels_)
    on_cpu = som.set_params(backend="cpu").predict(rows)
    assert np.array_equal(fetch(som.set_params(backend="auto").predict(resident)), on_cpu)
    assert on_cpu[3] == -1
    rows[7, 2] = np.inf
    with pytest.raises(ValueError, match="column 2, from 0, holds infinity"):
        som.predict(send(rows))
    with pytest.raises(ValueError, match="every cell is missing"):
        som.predict(send(rows[3:4]))


def test_a_network_trains_in_fp16(send):
    first, second = (MLP(epochs=3, precision="fp16").fit(send(ROWS), LABELS) for _ in range(2))
    assert first.score(send(ROWS), LABELS) == 1
    assert np.array_equal(first.coefs_[0], second.coefs_[0])
    assert not np.array_equal(first.coefs_[0], MLP(epochs=3).fit(send(ROWS), LABELS).coefs_[0])


def test_rows_are_read_where_they_are():
    """The GPU is filled until there is no room for a copy."""
    torch.cuda.empty_cache()
    size = 1 << 30
    rows = torch.rand(size // 4 // 256, 256, device="cuda")
    mlp = MLP(16, epochs=1).fit(rows[:99], LABELS[:99])
    mlp.predict_proba(rows[:99])
    filler = torch.empty(torch.cuda.mem_get_info()[0] - size * 9 // 10, dtype=torch.uint8, device=0)
    try:
        _, fetched = downloaded(lambda: mlp.predict_proba(rows))
        assert fetched == 0
        _, fetched = downloaded(lambda: SOM(4, epochs=1).fit(rows))
        assert fetched < size / 50
    finally:
        del filler
        torch.cuda.empty_cache()


@pytest.mark.parametrize(
    "options",
    [{}, {"picture_width": 6, "deskew": True, "sqrt": True, "scale": "range", "pca": 5}],
)
def test_a_classifier_is_the_same(options, send):
    wanted = KohonenClassifier(4, epochs=3, backend="cuda", **options).fit(ROWS, LABELS)
    found = KohonenClassifier(4, epochs=3, **options).fit(send(ROWS), send(LABELS))
    np.testing.assert_allclose(found.prototypes_, wanted.prototypes_, atol=1e-4)
    assert np.array_equal(fetch(wanted.predict(send(ROWS))), wanted.predict(ROWS))
    assert KohonenClassifier(refine=True).fit(send(ROWS), LABELS).score(send(ROWS), LABELS) == 1


@pytest.mark.parametrize("columns", [36, 35])
def test_a_network_is_the_same(columns, send):
    rows, names = ROWS[:, :columns].copy(), np.array(["a", "b", "c"])[LABELS]
    wanted = MLP(16, epochs=2, activation="tanh", backend="cuda").fit(rows, names)
    found = MLP(16, epochs=2, activation="tanh").fit(send(rows), names)
    np.testing.assert_allclose(found.predict_proba(rows), wanted.predict_proba(rows), atol=1e-4)
    for precision in ("fp32", "fp16"):
        wanted.set_params(precision=precision)
        for given in (send(rows), send(rows.astype("f8")), send(rows.T.copy()).T):
            assert np.array_equal(fetch(wanted.predict_proba(given)), wanted.predict_proba(rows))
        assert np.array_equal(
            fetch(wanted.predict_proba(send(rows)[1:])), wanted.predict_proba(rows[1:])
        )
    assert np.array_equal(wanted.predict(send(rows)), names)


def test_a_graph_is_the_same(send):
    points = ROWS[:, :3].copy()
    gas = GNG(20).fit(send(points))
    assert np.array_equal(gas.nodes_, GNG(20).fit(points).nodes_)
    assert np.array_equal(fetch(gas.predict(send(points))), gas.labels_)


def test_bad_rows_are_refused(send):
    with pytest.raises(ValueError, match="infinity"):
        SOM().fit(send(np.where(ROWS > 1.4, np.float32("inf"), ROWS)))
    with pytest.raises(ValueError, match="36 features"):
        SOM().fit(send(ROWS)).predict(send(ROWS)[:, :5])
    with pytest.raises(ValueError, match="2D"):
        SOM().fit(send(LABELS))


@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_work_waits_for_the_callers_stream(library, scan):
    """The input is filled only after a long wait in a stream of the caller's."""
    som, mlp = SOM(4, backend="cuda").fit(ROWS), MLP(8, backend="cuda").fit(ROWS, LABELS)
    for call, values in [(texelnet.extract, scan), (som.predict, ROWS), (mlp.predict_proba, ROWS)]:
        wanted, ready = call(values), torch.from_numpy(values).cuda()
        late = torch.zeros_like(ready)
        given = late if library == "torch" else cupy.from_dlpack(late)
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream), cupy.cuda.ExternalStream(stream.cuda_stream):
            call(given)
            torch.cuda.synchronize()
            torch.cuda._sleep(500_000_000)
            late.copy_(ready)
            assert not stream.query()
            assert np.array_equal(fetch(call(given)), wanted)
