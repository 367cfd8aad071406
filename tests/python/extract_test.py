import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from texelnet import PageWarning, extract, extract_files, process_page


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "P"])
def test_the_program_gives_the_same(mode, scan, program, tmp_path):
    tints = np.stack([scan, scan // 2 + 100, scan[::-1], 255 - scan[:, ::-1] // 4], 2)
    image = Image.fromarray(tints).convert(mode)
    image.save(tmp_path / "page.png")
    program("extract page.png -o mask.png -b cpu --probability values.npy")
    for given in (image, tmp_path / "page.png"):
        values = extract(given, output="probability", backend="cpu")
        assert np.array_equal(values, np.load(tmp_path / "values.npy"))
    mask = np.asarray(Image.open(tmp_path / "mask.png").convert("L"))
    assert np.array_equal(extract(image, backend="cpu"), mask)


def test_grey_keeps_soft_edges(scan, program, tmp_path):
    Image.fromarray(scan).save(tmp_path / "page.png")
    program("extract page.png -o grey.png -b cpu --grey")
    grey = extract(scan, output="grey", backend="cpu")
    assert np.array_equal(grey, np.asarray(Image.open(tmp_path / "grey.png")))
    assert len(np.unique(grey)) > 100


def test_regions_and_pictures_are_the_programs(program, tmp_path):
    image = Image.open(Path(__file__).parents[2] / "assets/page.jpg").crop((40, 110, 460, 510))
    image.save(tmp_path / "page.png")
    program("extract page.png -o mask.png -b cpu --regions regions.json")
    wanted = json.loads((tmp_path / "regions.json").read_text())
    page = process_page(image, backend="cpu")
    assert page.regions and page.regions == wanted["regions"]
    assert page.pictures and page.pictures == wanted["pictures"]
    assert np.array_equal(page.mask, np.asarray(Image.open(tmp_path / "mask.png").convert("L")))


def test_a_book_is_the_programs_and_a_bad_page_is_named(scan, program, tmp_path):
    (tmp_path / "scans").mkdir()
    for number in range(3):
        Image.fromarray(scan[number:]).save(tmp_path / f"scans/{number}.png")
    wanted = program("extract scans -o wanted.tif -b cpu --grey")
    (tmp_path / "scans/bad.png").write_text("no image at all")
    with pytest.warns(PageWarning, match="bad.png"):
        report = extract_files(tmp_path / "scans", tmp_path / "book.tif", grey=True, backend="cpu")
    assert (report["pages"], len(report["failures"])) == (3, 1)
    assert report.keys() == wanted.keys()
    assert (tmp_path / "book.tif").read_bytes() == (tmp_path / "wanted.tif").read_bytes()


def test_any_layout_and_type_gives_the_same(scan):
    wanted = extract(scan, model="paper")
    assert 0.02 < (wanted == 0).mean() < 0.5
    for image in [
        np.asfortranarray(scan),
        np.repeat(scan, 2, axis=1)[:, ::2],
        scan[..., None],
        np.stack([scan] * 3, 2),
        scan / 255,
        scan.astype("f2"),
        scan.astype(">u2") << 8,
        (scan.astype("u2") * 257).astype(">u2"),
        scan.tolist(),
    ]:
        assert np.array_equal(extract(image, model="paper"), wanted)


@pytest.mark.parametrize("backend", ["cpu", "gl-compute"])
def test_threads_share_a_model(backend, scan):
    pages = [scan[: 60 + i] for i in range(8)]
    wanted = [extract(page, model="paper", backend=backend) for page in pages]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda page: extract(page, model="paper", backend=backend), pages)
    assert all(map(np.array_equal, found, wanted))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_extracts_too(scan):
    work = partial(extract, model="paper", backend="cpu")
    wanted = work(scan)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(work, [scan]).get(60), wanted)


@pytest.mark.parametrize(
    ("image", "options", "error", "words"),
    [
        (np.zeros((3, 9, 9)), {}, ValueError, "shape"),
        (np.zeros((0, 9)), {}, ValueError, "shape"),
        (np.full((9, 9), np.nan), {}, ValueError, "tones"),
        (np.full((9, 9), 300), {}, ValueError, "300"),
        (np.zeros((9, 9), complex), {}, TypeError, "complex"),
        (np.zeros((9, 9)), {"backend": "abacus"}, ValueError, "abacus"),
        (np.zeros((9, 9)), {"backend": "cpu", "precision": "fp16"}, ValueError, "fp16"),
        (np.zeros((9, 9)), {"model": "absent"}, FileNotFoundError, "absent"),
        ("absent.png", {}, FileNotFoundError, "absent"),
        (__file__, {}, OSError, "not a PNG"),
    ],
)
def test_bad_input_is_named(image, options, error, words):
    with pytest.raises(error, match=words):
        extract(image, **options)
