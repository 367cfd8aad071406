#!/usr/bin/env python3
"""Compares `texelnet clean` with OCRmyPDF and archive-pdf-tools: bytes, CPU time and legibility.

    tools/clean_peers.py DATA WORK [--texelnet build/texelnet] [--sets text receipts ...]

DATA has the folders books, pages, photos and receipts. WORK keeps the peers' files and times, so a
second run repeats only ours. Needs ocrmypdf, archive-pdf-tools, scipy and pymupdf 1.24 from PyPI
(with 2.2, archive-pdf-tools writes masks that poppler cannot draw), and Debian's ghostscript,
pngquant, poppler-utils and tesseract-ocr with eng, fra and frk.
"""

import argparse
import csv
import json
import os
import resource
import runpy
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path

# Each set is one job for each language, so that a program's start counts once for several pages.
SETS = {
    "text": {
        "frk": ["books/clauren*.jpg", "books/kant*.jpg", "books/ruempler*18.jpg"],
        "fra": ["books/typed_yellow.jpg", "books/typed_journal.jpg"],
        "eng": ["pages/prima-magazine.jpg"],
    },
    "receipts": {"eng": ["receipts/*[0-4].jpg"]},
    "photos": {"eng": ["photos/article.jpg", "photos/contract.jpg", "photos/receipt.jpg"]},
    "one-bit": {"eng": ["pages/linn.png", "pages/unlv*.tif"]},
}
DPI = "300"
SURE = 80  # Tesseract's confidence from which a word of the scan counts as read
SHARES = {
    "same words": ("read", "words"),
    "right words": ("right", "right on scans"),
    "text layer's errors": ("wrong", "characters"),
}
Command = list[str | Path]


def run(*commands: Command) -> float:
    """Returns the CPU seconds that the commands took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for command in commands:
        environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
        subprocess.run(command, check=True, capture_output=True, env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def once(record: Path, work: Callable[[], float]) -> float:
    if not record.exists():
        record.write_text(json.dumps(work()))
    return float(record.read_text())


def read_pages(images: list[Path], language: str, stem: Path) -> float:
    """Writes Tesseract's reading as STEM.tsv and STEM.hocr."""
    listing = stem.with_suffix(".list")
    listing.write_text("".join(f"{image.resolve()}\n" for image in images))
    return run(["tesseract", listing, stem, "-l", language, "--dpi", DPI, "tsv", "hocr"])


def words_in(table: Path, confidence: float = 0) -> Counter[tuple[str, str]]:
    with table.open() as lines:
        return Counter(
            (row["page_num"], row["text"])
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            if row["text"].strip() and float(row["conf"]) >= confidence
        )


def run_peers(scans: list[Path], language: str, folder: Path) -> dict[str, float]:
    run(["img2pdf", "--imgsize", f"{DPI}dpi", *scans, "-o", folder / "scans.pdf"])
    ocrmypdf: Command = ["ocrmypdf", "-O3", "--output-type", "pdf", "-j1", "-l", language]
    ocrmypdf += [folder / "scans.pdf", folder / "OCRmyPDF.pdf"]
    for number, scan in enumerate(scans):
        shutil.copyfile(scan, folder / f"scan-{number:03}{scan.suffix}")
    recode: Command = ["recode_pdf", "-I", folder / "scan-*", "-T", folder / "scans.hocr"]
    recode += ["-D", DPI, "-J", "pillow", "--bg-downsample", "3"]
    recode += ["--mask-compression", "jbig2" if shutil.which("jbig2") else "ccitt"]
    recode += ["-o", folder / "archive-pdf-tools.pdf"]
    reading = once(folder / "scans.time", lambda: read_pages(scans, language, folder / "scans"))
    return {
        "OCRmyPDF": once(folder / "OCRmyPDF.time", lambda: run(ocrmypdf)),
        "archive-pdf-tools": reading + once(folder / "recode.time", lambda: run(recode)),
    }


def rendered_words(pdf: Path, language: str) -> Counter[tuple[str, str]]:
    if pdf.stem != "texelnet" and pdf.with_suffix(".tsv").exists():
        return words_in(pdf.with_suffix(".tsv"))
    run(["pdftoppm", "-r", DPI, pdf, pdf.with_suffix("")])
    images = sorted(pdf.parent.glob(f"{pdf.stem}-*.ppm"))
    read_pages(images, language, pdf.with_suffix(""))
    for image in images:
        image.unlink()
    return words_in(pdf.with_suffix(".tsv"))


def measure(pdf: Path, scans: list[Path], language: str, data: Path) -> Counter[str]:
    errors = runpy.run_path(str(data / "books/score.py"))["errors"]
    figures = Counter(bytes=pdf.stat().st_size)
    sure, rendered = words_in(pdf.parent / "scans.tsv", SURE), rendered_words(pdf, language)
    figures.update(words=sure.total(), read=(sure & rendered).total())
    on_scans = words_in(pdf.parent / "scans.tsv")
    texts = subprocess.check_output(["pdftotext", "-q", pdf, "-"], text=True).split("\f")
    for page, (scan, text) in enumerate(zip(scans, texts, strict=False), 1):
        if (truth := scan.with_suffix(".txt")).exists():
            wrong, characters = errors(text, truth.read_text())
            figures.update(wrong=wrong, characters=characters)
            true = Counter(truth.read_text().casefold().split())
            for key, words in (("right", rendered), ("right on scans", on_scans)):
                found = Counter(word.casefold() for at, word in words.elements() if at == str(page))
                figures[key] += (true & found).total()
    return figures


def compare(name: str, arguments: argparse.Namespace) -> None:
    totals: dict[str, Counter[str]] = {}
    for language, patterns in SETS[name].items():
        scans = [path for pattern in patterns for path in sorted(arguments.data.glob(pattern))]
        folder = arguments.work / f"{name}-{language}"
        folder.mkdir(parents=True, exist_ok=True)
        seconds = run_peers(scans, language, folder)
        ours: Command = [arguments.texelnet, "clean", folder / "scans.pdf", "-b", "cpu"]
        ours += ["--language", language, "-o", folder / "texelnet.pdf"]
        seconds["texelnet"] = run(ours)
        for tool, time in seconds.items():
            total = totals.setdefault(tool, Counter())
            total.update(measure(folder / f"{tool}.pdf", scans, language, arguments.data))
            total.update(pages=len(scans), milliseconds=round(1000 * time))
    for tool, total in totals.items():
        shares = [
            f"{total[part] / total[whole]:.1%}" if total[whole] else ""
            for part, whole in SHARES.values()
        ]
        print(
            f"| {name}, {total['pages']} pages | {tool} | {total['bytes'] / 1000:,.0f} "
            f"| {' | '.join(shares)} "
            f"| {total['milliseconds'] / 1000:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--texelnet", default="build/texelnet")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    print(f"| set | program | kB | {' | '.join(SHARES)} | CPU seconds |")
    print("|---" * 7 + "|")
    for name in arguments.sets:
        compare(name, arguments)


if __name__ == "__main__":
    main()
