"""A plugin for OCRmyPDF: `ocrmypdf --plugin texelnet.ocrmypdf --force-ocr in.pdf out.pdf`.

Tesseract reads each page's text without its background. Where OCRmyPDF makes a page anew, as it
does with `--force-ocr` or `--deskew`, the page is also stored in layers. OCRmyPDF keeps charge of
the geometry and of the text layer.
"""

from pathlib import Path
from typing import Any

from ocrmypdf import hookimpl  # type: ignore[import-not-found, unused-ignore]
from PIL import Image

from ._pages import clean, extract


@hookimpl
def filter_ocr_image(page: Any, image: Image.Image) -> Image.Image:
    if image.mode == "1":
        return image
    grey = Image.fromarray(extract(image, output="grey", verbose=False))
    grey.info["dpi"] = image.info["dpi"]
    return grey


@hookimpl
def filter_pdf_page(page: Any, image_filename: Path, output_pdf: Path) -> Path:
    layered = output_pdf.with_name(f"{output_pdf.stem}-layers.pdf")
    report = clean(
        output_pdf, layered, ocr=False, turn=False, deskew=False, crop=False, verbose=False
    )
    if not report["failures"]:
        layered.replace(output_pdf)
    return output_pdf
