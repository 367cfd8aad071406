import subprocess
import sys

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


def test_the_ocrmypdf_plugin_stores_a_page_in_layers_with_its_text(stored, tmp_path):
    pytest.importorskip("ocrmypdf", reason="pip install ocrmypdf")
    page = Image.open(stored.parents[2] / "assets/page.jpg").crop((0, 0, 1152, 500))
    page.resize((2304, 1000), Image.Resampling.BICUBIC).save(tmp_path / "in.pdf", resolution=300)
    call = [sys.executable, "-m", "ocrmypdf", "--plugin", "texelnet.ocrmypdf", "--force-ocr"]
    subprocess.check_call([*call, "--output-type", "pdf", "in.pdf", "out.pdf"], cwd=tmp_path)
    assert b"plain ground" in subprocess.check_output(["pdftotext", "out.pdf", "-"], cwd=tmp_path)
    assert b"jbig2" in subprocess.check_output(["pdfimages", "-list", "out.pdf"], cwd=tmp_path)
