"""`clean`, and `extract` on PDFs, as poppler, pdfium and qpdf see the results.

Usage: pdf_test.py TEXELNET
"""

import io
import json
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

try:
    import numpy as np
    import pypdfium2
    from PIL import Image, ImageDraw, ImageFilter, ImageFont
except ImportError:
    print("skipped: numpy, pillow or pypdfium2 is missing")
    sys.exit(77)

PROGRAM = str(Path(sys.argv[1]).resolve())
LINES = [
    "The harbour office opens at seven.",
    "Ferries leave from the north pier.",
    "Tickets for bicycles are sold inside.",
    "Lost parcels are kept for thirty days.",
]
WORDS = " ".join(LINES).split()
QUICK = ["--no-ocr", "--no-turn"]
COARSE = 20  # Poppler draws a rotated image a pixel or two from its place.
FILL = "q 192 0 0 72 0 0 cm /I Do Q "


def notice():
    """A scan of 800 x 300 pixels, which is 192 x 72 points at 300 dpi."""
    page = Image.new("RGB", (800, 300), (232, 222, 200))
    font = ImageFont.truetype("DejaVuSans.ttf", 38)
    ImageDraw.Draw(page).multiline_text((40, 40), "\n".join(LINES), "#202030", font, spacing=20)
    tones = np.array(page.filter(ImageFilter.GaussianBlur(0.7)), float)
    grain = np.random.default_rng(0).normal(0, 2, (300, 800, 1))
    return Image.fromarray((tones + grain).astype(np.uint8))


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def stream(keys, data):
    return f"<< {keys} /Length {len(data)} >>\nstream\n".encode() + data + b"\nendstream"


def image_object(image, jpeg=None, keys=""):
    space = "/DeviceRGB" if image.mode == "RGB" else "/DeviceGray"
    keys += f" /Subtype /Image /Width {image.width} /Height {image.height} /ColorSpace {space}"
    keys += f" /BitsPerComponent {1 if image.mode == '1' else 8}"
    if jpeg:
        return stream(keys + " /Filter /DCTDecode", jpeg)
    return stream(keys + " /Filter /FlateDecode", zlib.compress(image.tobytes()))


def text(mode, lines=LINES):
    shown = "".join(f"({line}) ' " for line in lines)
    return f"BT {mode} Tr /F 9 Tf 14 TL 10 70 Td {shown} ET "


def pdf(pages, images, page_keys="", root_keys=""):
    """Each page is its contents. All share the images, a title, and a bookmark to the last page."""
    first = 6 + len(images)
    kids = [f"{first + 2 * i} 0 R" for i in range(len(pages))]
    names = "".join(f"/{name} {6 + i} 0 R " for i, name in enumerate(images))
    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /Outlines 3 0 R {root_keys} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(kids)}] /MediaBox [0 0 192 72]"
        f" /Resources << /XObject << {names} >> {font} >> >>",
        "<< /First 4 0 R /Last 4 0 R /Count 1 >>",
        f"<< /Title (Last) /Parent 3 0 R /Dest [{kids[-1]} /Fit] >>",
        "<< /Title (Ferries & <piers>) >>",
        *images.values(),
    ]
    for contents in pages:
        own = len(objects) + 2
        objects += [f"<< /Type /Page /Parent 2 0 R /Contents {own} 0 R {page_keys} >>"]
        objects += [stream("", contents.encode())]
    file, table = b"%PDF-1.6\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        body = body.encode() if isinstance(body, str) else body
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    trailer = f"trailer << /Size {len(objects) + 1} /Root 1 0 R /Info 5 0 R >>"
    return file + f"{table}{trailer}\nstartxref\n{len(file)}\n%%EOF\n".encode()


def difference(first, second, cells=200):
    """The mean, in tones, between two images that are blurred a little."""
    first, second = (
        np.array(image.convert("RGB").resize((cells, cells), Image.Resampling.BOX), float)
        for image in (first, second)
    )
    return np.abs(first - second).mean()


class PdfCase(unittest.TestCase):
    scan = notice()
    jpeg = encoded(scan, "JPEG", quality=95)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tool(self, *command):
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def run_program(self, *arguments, status=0):
        """Returns the JSON, with stderr as "messages"."""
        command = [PROGRAM, *arguments, "-b", "cpu", "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return {**json.loads(done.stdout or "{}"), "messages": done.stderr}

    def convert(self, command, file, *options, status=0):
        (self.folder / "in.pdf").write_bytes(file)
        result = self.run_program(command, "in.pdf", "-o", "out.pdf", *options, status=status)
        if (self.folder / "out.pdf").exists():
            self.tool("qpdf", "--check", "out.pdf")
        return result

    def document(self, name="out.pdf"):
        return pypdfium2.PdfDocument((self.folder / name).read_bytes())

    def drawn(self, page=0, name="out.pdf", cells=200):
        """As pdfium draws it, which poppler must agree with."""
        ours = self.document(name)[page].render(scale=300 / 72).to_pil()
        self.tool("pdftoppm", "-r", "300", "-f", str(page + 1), "-singlefile", name, "poppler")
        with Image.open(self.folder / "poppler.ppm") as theirs:
            self.assertLess(difference(ours, theirs, cells), 4)
        return ours

    def words(self):
        return self.tool("pdftotext", "out.pdf", "-").split()

    def assert_keeps_title_and_bookmark(self, page):
        document = self.document()
        self.assertEqual(document.get_metadata_value("Title"), "Ferries & <piers>")
        self.assertEqual([mark.get_dest().get_index() for mark in document.get_toc()], [page])


class ReadingTest(PdfCase):
    def test_an_embedded_scan_gives_the_mask_of_its_pixels_however_it_is_placed(self):
        grey = self.scan.convert("L")
        bits = grey.point(lambda tone: 255 * (tone > 128)).convert("1")
        fax = Image.open(io.BytesIO(file := encoded(bits, "TIFF", compression="group4")))
        strip = file[fax.tag_v2[273][0] :][: fax.tag_v2[279][0]]
        exif = Image.Exif()
        exif[274] = 3
        images = {
            "I": image_object(grey),
            "Turned": image_object(grey.transpose(Image.Transpose.ROTATE_90)),
            "Inverse": image_object(grey.point(lambda tone: 255 - tone), keys="/Decode [1 0]"),
            "Top": image_object(grey.crop((0, 0, 800, 150))),
            "Bottom": image_object(grey.crop((0, 150, 800, 300))),
            "Bits": image_object(bits),
            "Fax": stream(
                "/Subtype /Image /Width 800 /Height 300 /ColorSpace /DeviceGray "
                "/BitsPerComponent 1 /Filter /CCITTFaxDecode "
                "/DecodeParms << /K -1 /Columns 800 /BlackIs1 true >>",
                strip,
            ),
            "Jpeg": image_object(grey, encoded(grey, "JPEG")),
            "Exif": image_object(grey, encoded(grey, "JPEG", exif=exif)),
        }
        pages = [FILL, "0 -72 192 0 0 72 cm /Turned Do", FILL.replace("/I", "/Inverse")]
        pages += ["192 0 0 36 0 0 cm /Bottom Do 1 0 0 1 0 1 cm /Top Do"]
        pages += [FILL.replace("/I", name) for name in ("/Bits", "/Fax", "/Jpeg", "/Exif")]
        (self.folder / "in.pdf").write_bytes(b"\xef\xbb\xbf" + pdf(pages, images))
        grey.save(self.folder / "grey.png")
        bits.save(self.folder / "bits.png")
        result = self.run_program("extract", "in.pdf", "grey.png", "bits.png", "-o", "masks")
        self.assertIn("only a PDF as the output keeps its bookmarks, title", result["messages"])
        masks = {path.stem: np.array(Image.open(path)) for path in self.folder.glob("masks/*.png")}
        for page, same in enumerate(["grey"] * 3 + [None, "bits", "bits", None, "in-007"], 1):
            if same:
                np.testing.assert_array_equal(masks[f"in-{page:03}"], masks[same], f"page {page}")
        self.assertLess((masks["in-004"] != masks["grey"]).mean(), 0.02)

    def test_the_finest_layer_and_visible_text_set_the_resolution(self):
        images = {
            "I": image_object(self.scan.resize((160, 60))),
            "Strip": image_object(self.scan.resize((1067, 80))),
        }
        strips = "192 0 0 14.4 0 0 cm " + "/Strip Do 1 0 0 1 0 1 cm " * 5
        line = "192 0 0 14.4 0 0 cm /Strip Do"
        self.convert("extract", pdf([FILL, FILL + text(0), strips, FILL + line], images))
        rows = self.tool("pdfimages", "-list", "out.pdf").splitlines()[2:]
        self.assertEqual([row.split()[12] for row in rows], ["60", "300", "400", "400"])

    def test_a_damaged_page_is_named_and_the_rest_go_on(self):
        images = {
            "I": image_object(self.scan, self.jpeg),
            "Short": image_object(self.scan, self.jpeg[: len(self.jpeg) // 3]),
            "Zeroed": image_object(self.scan, bytes(len(self.jpeg))),
            "Odd": image_object(self.scan).replace(b"DeviceRGB", b"DeviceXYZ"),
        }
        pages = [FILL.replace("/I", name) for name in ("/Gone", "/Short", "/Zeroed", "/Odd")]
        pages += [pages[1] + text(0), FILL]
        result = self.convert("extract", pdf(pages, images), status=1)
        named = [failure.split(":")[0] for failure in result["failures"]]
        self.assertEqual(named, [f"in.pdf, page {page}" for page in range(1, 6)])
        self.assertIn("poppler says", result["failures"][3])
        self.assert_keeps_title_and_bookmark(0)

    def test_a_user_unit_scales_the_page(self):
        keys = "/UserUnit 10 /MediaBox [0 0 19.2 7.2]"
        self.convert(
            "extract", pdf(["19.2 0 0 7.2 0 0 cm /I Do"], {"I": image_object(self.scan)}, keys)
        )
        np.testing.assert_allclose(self.document()[0].get_size(), (192, 72), atol=0.01)

    def test_extract_makes_masks_and_keeps_the_text(self):
        self.convert("extract", pdf([FILL + text(3), text(0)], {"I": image_object(self.scan)}))
        self.assertEqual(self.words(), 2 * WORDS)
        self.assert_keeps_title_and_bookmark(1)
        self.assertLess((self.folder / "out.pdf").stat().st_size, 12_000)
        self.assertEqual(self.drawn().getpixel((5, 5)), (255, 255, 255))


class CleanTest(PdfCase):
    def test_turned_and_skewed_scans_end_upright_and_searchable(self):
        (self.folder / "scans").mkdir()
        for turn in (0, 90, 180, 270):
            scan = self.scan.rotate(turn + 4, Image.Resampling.BICUBIC, True, fillcolor="#e8dec8")
            scan.save(self.folder / f"scans/<{turn:03}>.png", dpi=(300, 300))
        options = ["--text", "all.txt", "--report", "report.html", "--pdfa"]
        pages = self.run_program("clean", "scans", "-o", "out.pdf", *options)["page_results"]
        self.assertEqual([page["turned"] for page in pages], [0, 90, 180, 270])
        np.testing.assert_allclose([page["skew"] for page in pages], 4, atol=0.2)
        self.assertEqual(self.words(), 4 * WORDS)
        self.assertEqual((self.folder / "all.txt").read_text().split(), 4 * WORDS)
        report = (self.folder / "report.html").read_text()
        self.assertEqual(report.count("data:image/jpeg;base64,/9j/"), 8)
        self.assertIn("scans/&lt;090&gt;.png", report)
        self.assertIn(b"<pdfaid:part>2<", (self.folder / "out.pdf").read_bytes())

        # The first letter that pdfium finds lies on the first letter that it draws.
        page = self.document()[1]
        left, bottom, _, _ = page.get_textpage().get_charbox(0)
        rows, columns = np.nonzero(np.array(self.drawn(1).convert("L")) < 128)
        self.assertAlmostEqual(left * 300 / 72, columns.min(), delta=8)
        self.assertAlmostEqual((page.get_height() - bottom) * 300 / 72, rows.min() + 35, delta=10)

    def test_only_the_scan_of_a_pdf_is_replaced(self):
        skewed = self.scan.rotate(2, Image.Resampling.BICUBIC, fillcolor="#e8dec8")
        images = {"I": image_object(skewed.transpose(Image.Transpose.ROTATE_90))}
        turned = "q 0 -72 192 0 0 72 cm /I Do Q "
        stamp = "1 0 0 rg 170 2 20 8 re f BT /F 6 Tf 4 3 Td (EXHIBIT) Tj ET"
        link = "/Subtype /Link /Rect [0 0 9 9] /Border [0 0 0] /A << /S /URI /URI (urn:ferry) >>"
        note = f"/Annots [<< {link} >>]"
        signed = "/AcroForm << /Fields [<< /FT /Sig /T (a) /V << >> >>] /SigFlags 3 >>"
        file = pdf([turned + text(3), text(0), turned + stamp], images, note, signed)
        result = self.convert("clean", file, "--text", "all.txt")
        self.assertIn("digitally signed", result["messages"])
        changes = [(page["result"], page["skew"], page["words"]) for page in result["page_results"]]
        self.assertEqual(changes, [("cleaned", 0, 0), ("kept", 0, 0), ("cleaned", 0, len(WORDS))])
        self.assertCountEqual(self.words(), 3 * WORDS + ["EXHIBIT"])
        self.assertEqual((self.folder / "all.txt").read_text().split(), 3 * WORDS)
        self.assert_keeps_title_and_bookmark(2)
        self.assertEqual(self.tool("pdfinfo", "-url", "out.pdf").count("urn:ferry"), 3)
        self.assertLess((self.folder / "out.pdf").stat().st_size, len(file) / 10)
        before = [page.render(scale=300 / 72).to_pil() for page in self.document("in.pdf")]
        for page in (0, 2):
            self.assertLess(difference(self.drawn(page), before[page]), 5)
        # Each reader has its own stand-in for Helvetica, so one reader compares this page, exactly.
        after = self.document()[1].render(scale=300 / 72).to_pil()
        np.testing.assert_array_equal(after, before[1])

    def test_a_page_that_would_grow_keeps_its_bytes_and_is_still_deskewed(self):
        skewed = self.scan.resize((400, 150)).rotate(
            3, Image.Resampling.BICUBIC, fillcolor="#e8dec8"
        )
        jpeg = encoded(skewed, "JPEG", quality=4, optimize=True)
        result = self.convert("clean", pdf([FILL], {"I": image_object(skewed, jpeg)}), *QUICK)
        self.assertEqual(result["page_results"][0]["result"], "kept")
        self.assertIn(jpeg, (self.folder / "out.pdf").read_bytes())
        self.drawn(cells=COARSE).save(self.folder / "again.png")
        again = self.run_program("clean", "again.png", "-o", "again.pdf", *QUICK)
        self.assertAlmostEqual(again["page_results"][0]["skew"], 0, delta=0.2)

    def test_a_one_bit_scan_keeps_every_bit(self):
        bits = self.scan.rotate(3, fillcolor="white").convert("L").point(lambda t: 255 * (t > 128))
        bits.convert("1").save(self.folder / "fax.tif", compression="group4")
        page = self.run_program("clean", "fax.tif", "-o", "out.pdf", *QUICK)["page_results"][0]
        self.assertAlmostEqual(page["skew"], 3, delta=0.2)
        self.assertLess(page["bytes"], (self.folder / "fax.tif").stat().st_size)
        self.tool("pdfimages", "-png", "out.pdf", "image")
        with Image.open(self.folder / "image-000.png") as stored:
            np.testing.assert_array_equal(stored.convert("L"), bits)
        self.assertLess(
            difference(self.drawn(cells=COARSE), bits.rotate(-3, fillcolor=255), COARSE), 4
        )

    def test_the_other_modes_give_white_paper(self):
        self.scan.save(self.folder / "scan.png")
        for mode in ("whiten", "grey", "mask"):
            self.run_program("clean", "scan.png", "-o", "out.pdf", "--mode", mode, *QUICK)
            tones = np.array(self.drawn().convert("L"))
            self.assertGreater(np.median(tones), 252, mode)
            ink = np.array(self.scan.convert("L")) < 128
            self.assertAlmostEqual((tones < 128).sum() / ink.sum(), 1, delta=0.3, msg=mode)

    def test_images_and_pdfs_are_joined_and_blank_pages_dropped(self):
        Image.new("L", (800, 300), 240).save(self.folder / "blank.png")
        self.scan.save(self.folder / "scan.png")
        for name in ("a.pdf", "b.pdf"):
            (self.folder / name).write_bytes(pdf([FILL + text(3)], {"I": image_object(self.scan)}))
        inputs = ["scan.png", "blank.png", "a.pdf", "b.pdf"]
        result = self.run_program("clean", *inputs, "-o", "out.pdf", "--drop-blank", *QUICK)
        self.tool("qpdf", "--check", "out.pdf")
        self.assertEqual(result["page_results"][1]["result"], "dropped")
        self.assertRegex(result["messages"], "b.pdf: not kept.*bookmarks, title")
        self.assert_keeps_title_and_bookmark(1)
        self.assertEqual(self.words(), 2 * WORDS)
        self.assertLess(difference(self.drawn(2), self.scan), 5)

    def test_what_cannot_be_done_is_refused_and_writes_nothing(self):
        file = pdf([text(0)], {})
        for options, status, message in [
            (["--language", "eng+xyz_old"], 1, "tesseract-ocr-xyz-old"),
            (["--pdfa", *QUICK], 1, "page 1: its text has no embedded font"),
            (["--text", "in.pdf", "--no-turn"], 1, "overwrite an input"),
            (["--text", "a.txt", *QUICK], 2, "--no-ocr"),
        ]:
            self.assertIn(message, self.convert("clean", file, *options, status=status)["messages"])
            self.assertEqual([path.name for path in self.folder.iterdir()], ["in.pdf"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
