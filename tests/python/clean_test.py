import pytest
from PIL import Image

from texelnet import clean


def test_clean_writes_the_programs_pdf(scan, program, tmp_path):
    Image.fromarray(scan).rotate(3, fillcolor=255).save(tmp_path / "scan.png")
    wanted = program("clean scan.png -o wanted.pdf -b cpu --mode mask --no-ocr --no-turn")
    options = {"mode": "mask", "ocr": False, "turn": False, "backend": "cpu"}
    report = clean(tmp_path / "scan.png", tmp_path / "page.pdf", **options)
    assert report.keys() == wanted.keys()
    assert (tmp_path / "page.pdf").read_bytes() == (tmp_path / "wanted.pdf").read_bytes()
    with pytest.raises(ValueError, match="mode must be"):
        clean(tmp_path / "scan.png", tmp_path / "page.pdf", mode="sepia")
