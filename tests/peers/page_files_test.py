"""One page, written in many ways by Pillow and tifffile, must read back the same.

Usage: page_files_test.py TEXELNET
"""

import io
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import pillow_heif
    import tifffile
    from PIL import Image
except ImportError:
    print("skipped: numpy, pillow, pillow-heif or tifffile is missing")
    sys.exit(77)

PROGRAM = str(Path(sys.argv[1]).resolve())
ASSETS = Path(__file__).parents[2] / "assets"
pillow_heif.register_heif_opener()

# How a page is stored for each of EXIF's orientations to make it upright.
STORED = {
    2: np.fliplr,
    3: lambda page: np.rot90(page, 2),
    4: np.flipud,
    5: np.transpose,
    6: np.rot90,
    7: lambda page: np.rot90(page, 2).T,
    8: lambda page: np.rot90(page, -1),
}


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def encoded(pixels, kind, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def pgm(samples, maximum):
    height, width = samples.shape
    stored = samples.astype(">u2" if maximum > 255 else "u1")
    return b"P5\n# a comment\n%d %d\n%d\n" % (width, height, maximum) + stored.tobytes()


def run_length_bmp(grey):
    """Each row starts with five literal pixels, and goes on in runs of one."""
    rows = b"".join(
        b"\0\5%b\0%b\0\0"
        % (row[:5].tobytes(), np.insert(row[5:], range(len(row) - 5), 1).tobytes())
        for row in grey[::-1]
    )
    palette = bytes(np.repeat(np.arange(256, dtype=np.uint8), 4))
    header = struct.pack("<IiiHHI20x", 40, *grey.shape[::-1], 1, 8, 1)
    return b"BM" + struct.pack("<8xI", 54 + 1024) + header + palette + rows + b"\0\1"


class PageFilesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        left, top = np.random.default_rng(18).integers(0, 40, 2) + (430, 150)
        with Image.open(ASSETS / "page.jpg") as page:
            self.grey = np.array(page.convert("L").crop((left, top, left + 131, top + 75)))
        self.rgb = np.dstack([self.grey] * 3)

    def save(self, name, pixels, mode=None, **options):
        Image.fromarray(np.ascontiguousarray(pixels)).convert(mode).save(
            self.folder / name, **options
        )

    def tiff(self, name, pixels, **options):
        tifffile.imwrite(self.folder / f"{name}.tif", pixels, **options)

    def write(self, name, content):
        (self.folder / name).write_bytes(content)

    def extract(self, status=0):
        """What the network makes of each page, which tells more than its mask, and the dpi."""
        command = [
            "extract",
            ".",
            "-o",
            "masks",
            "--probability",
            "seen",
            "-m",
            "paper",
            "-b",
            "cpu",
            "--json",
        ]
        self.result = subprocess.run([PROGRAM, *command], cwd=self.folder, capture_output=True)
        self.errors = self.result.stderr.decode()
        self.assertEqual(self.result.returncode, status, self.errors)
        pages, self.dpi = {}, {}
        for path in (self.folder / "seen").iterdir():
            with Image.open(path) as image:
                pages[path.stem] = np.array(image).astype(int)
                self.dpi[path.stem] = tuple(round(dpi) for dpi in image.info.get("dpi", (0, 0)))
        return pages

    def assert_all_read_as(self, grey, mean_error=0):
        names = {path.stem for path in self.folder.iterdir()}
        self.save("plain.png", grey)
        pages = self.extract()
        plain = pages.pop("plain")
        self.assertGreater(plain.std(), 20)
        self.assertEqual(set(pages), names)
        for name, page in pages.items():
            with self.subTest(name):
                self.assertEqual(page.shape, plain.shape)
                self.assertLessEqual(np.abs(page - plain).mean(), mean_error)

    def test_pillows_lossless_formats(self):
        for kind in ("png", "bmp", "tif", "jp2", "webp", "gif", "pnm"):
            for mode in ("L", "RGB", "RGBA")[: 2 if kind in ("pnm", "gif") else 3]:
                self.save(f"{kind}-{mode}.{kind}", self.grey, mode, lossless=True)
        ink_in_alpha = np.dstack([0 * self.rgb, 255 - self.grey])
        for kind in ("png", "bmp", "tif", "webp", "jp2"):
            self.save(f"{kind}-alpha.{kind}", ink_in_alpha, lossless=True)
        for compression in ("tiff_lzw", "packbits", "tiff_adobe_deflate"):
            self.save(f"{compression}.tif", self.grey, compression=compression)
        self.save("palette.png", self.grey, "P")
        self.save("grey-alpha.png", ink_in_alpha[..., 2:])
        self.save("unused-alpha.png", np.dstack([self.rgb, 0 * self.grey]))
        self.save("scan.001", self.grey, format="png")
        self.write("runs.bmp", run_length_bmp(self.grey))
        self.write("text.pgm", b"P2 131 75 255 " + b" ".join(b"%d" % v for v in self.grey.flat))
        self.assert_all_read_as(self.grey)

    def test_a_transparent_tone_is_white(self):
        grey = np.where(self.grey > 170, 255, np.maximum(self.grey, 2)).astype(np.uint8)
        hidden = np.where(grey == 255, 1, grey).astype(np.uint8)
        self.save("white.png", grey, transparency=255)
        self.save("unused.png", grey, transparency=1)
        self.save("dark.png", hidden, transparency=1)
        self.save("deep.png", hidden.astype(np.uint16) * 257, transparency=257)
        self.save("colour.png", hidden, "RGB", transparency=(1, 1, 1))
        self.save("palette.png", hidden, "P", transparency=1)
        self.save("gif.gif", hidden, "P", transparency=1, optimize=False)
        self.assert_all_read_as(grey)

    def test_any_depth_gives_the_same_tones(self):
        for bits in (8, 10, 12, 14, 16):
            maximum = 2**bits - 1
            deep = np.round(self.grey * (maximum / 255)).astype(np.uint16)
            self.save(f"png-{bits}.png", deep)
            self.save(f"pillow-{bits}.pgm", deep)
            self.write(f"pgm-{bits}.pgm", pgm(deep, maximum))
            self.tiff(f"tiff-{bits}", deep, byteorder=">")
            self.tiff(f"inverted-{bits}", maximum - deep, photometric="miniswhite")
            self.tiff(f"rgb-{bits}", np.dstack([deep] * 3))
        for kind in (np.float16, np.float32, np.float64):
            self.tiff(kind.__name__, (self.grey / 255).astype(kind))
        self.tiff("uint32", self.grey.astype(np.uint32) * 0x01010101)
        self.assert_all_read_as(self.grey)

    def test_one_bit_pages(self):
        white = self.grey > 150
        for kind in ("png", "pbm", "bmp", "tif", "gif"):
            self.save(f"{kind}.{kind}", white)
        for compression in ("group3", "group4"):
            self.save(f"{compression}.tif", white, compression=compression)
        self.tiff("tiles", ~white, photometric="miniswhite", tile=(16, 48))
        self.write("text.pbm", b"P1 131 75\n" + (49 - white).astype(np.uint8).tobytes())
        self.write("maximum-1.pgm", pgm(white, 1))
        self.assert_all_read_as(white.astype(np.uint8) * 255)

    def test_tiffs_layouts(self):
        noise = np.random.default_rng(1).integers(0, 256, self.grey.shape, np.uint8)
        ink_in_alpha = np.dstack([0 * self.rgb, 255 - self.grey])
        rgb = {"photometric": "rgb"}
        self.tiff("tiled", self.rgb, tile=(32, 64), compression="zlib", predictor=True)
        self.tiff("strips", self.grey, rowsperstrip=7, bigtiff=True)
        self.tiff("planar", np.stack([self.grey] * 3), planarconfig="separate", **rgb)
        self.tiff("cmyk", ink_in_alpha, photometric="separated")
        self.tiff("premultiplied", ink_in_alpha, extrasamples=["assocalpha"], **rgb)
        self.tiff("infrared", np.dstack([self.rgb, noise]), extrasamples=["unspecified"], **rgb)
        tones = np.arange(255, -1, -1) * 257
        self.tiff("palette", 255 - self.grey, colormap=np.tile(tones, (3, 1)).astype(np.uint16))
        with tifffile.TiffWriter(self.folder / "preview-and-mask.tif") as file:
            file.write(self.grey[::4, ::4], subfiletype=1)
            file.write(self.grey)
            file.write(noise > 99, subfiletype=4, photometric="mask")
        with tifffile.TiffWriter(self.folder / "below-its-preview.tif") as file:
            file.write(self.grey[::4, ::4], subfiletype=1, subifds=1)
            file.write(self.grey, subfiletype=0)
        self.assert_all_read_as(self.grey)

    def test_every_orientation_comes_out_upright(self):
        for code, store in STORED.items():
            stored = store(self.grey)
            for kind in ("png", "webp"):
                self.save(f"{kind}-{code}.{kind}", stored, exif=exif({274: code}), lossless=True)
            tag = [(274, "H", 1, code)]
            self.tiff(f"grey-{code}", stored, extratags=tag)
            inks = np.dstack([0 * stored] * 3 + [255 - stored])
            self.tiff(f"cmyk-{code}", inks, photometric="separated", extratags=tag)
        self.assert_all_read_as(self.grey)

    def test_lossy_formats_come_close(self):
        for kind in ("jpg", "jfif", "heic", "avif"):
            self.save(f"{kind}.{kind}", self.rgb, quality=98)
            turned = np.rot90(self.rgb)
            self.save(f"turned-{kind}.{kind}", turned, quality=98, exif=exif({274: 6}))
        self.save("cmyk.jpg", self.rgb, "CMYK", quality=98)
        self.save("progressive.jpg", self.grey, quality=98, progressive=True)
        self.save("jpeg-inside.tif", self.rgb, "YCbCr", compression="jpeg", quality=98)
        self.assert_all_read_as(self.grey, mean_error=2)

    def test_oddities_of_a_jpeg_that_lose_nothing(self):
        jpeg = encoded(self.grey, "jpeg")
        scan = jpeg.index(b"\xff\xda")
        self.write("zero-parameters.jpg", jpeg[: scan + 7] + bytes(3) + jpeg[scan + 10 :])
        self.write("stray-bytes.jpg", jpeg[:scan] + b"stray" + jpeg[scan:])
        self.write("padded.jpg", jpeg[:-2] + bytes(100) + jpeg[-2:] + b"trailer")
        self.write("no-end.jpg", jpeg[:-2])
        self.assert_all_read_as(np.array(Image.open(io.BytesIO(jpeg))))

    def test_resolutions(self):
        for kind in ("png", "jpg", "tif", "bmp"):
            self.save(f"200-{kind}.{kind}", self.grey, dpi=(200, 200))
            self.save(f"0-one-{kind}.{kind}", self.grey, dpi=(1, 1))
        self.save("200-exif.jpg", self.grey, exif=exif({282: 200, 283: 200, 296: 2}))
        self.save("0-camera.jpg", self.grey, exif=exif({282: 72, 283: 72, 296: 2}))
        self.tiff("254-metric", self.grey, resolution=(100, 100), resolutionunit="centimeter")
        self.tiff("0-no-unit", self.grey, resolution=(50, 50), resolutionunit="none")
        self.assertEqual(len(self.extract()), 12)
        self.assertEqual(self.dpi, {name: (int(name.split("-")[0]),) * 2 for name in self.dpi})

    def test_every_page_is_written_or_named(self):
        self.save("good.png", self.grey)
        self.write("Thumbs.db", b"\xd0\xcf\x11\xe0 no page")
        bad = {"book.djvu": b"AT&TFORM\0\0\0\0DJVM", "empty.png": b""}
        for kind in ("png", "jpeg", "bmp", "gif", "webp", "ppm", "tiff", "jpeg2000", "heif"):
            whole = encoded(self.grey, kind)
            bad[f"cut-{kind}.png"] = whole[: len(whole) * 2 // 3]
        jpeg = encoded(self.grey, "jpeg")
        bad["ends-early.jpg"] = jpeg[: len(jpeg) // 2] + jpeg[-2:]
        fax = encoded(self.grey > 150, "tiff", compression="group4")
        bad["fax.tif"] = fax[:60] + bytes(40) + fax[100:]
        bad["two.pgm"] = pgm(self.grey, 255) * 2
        for kind in ("gif", "png", "webp"):
            more = {"save_all": True, "append_images": [Image.fromarray(255 - self.grey)]}
            bad[f"frames-{kind}.{kind}"] = encoded(self.grey, kind, **more)
        for name, content in bad.items():
            self.write(name, content)
        self.assertEqual(list(self.extract(status=1)), ["good"])
        for name in [*bad, "DjVu"]:
            self.assertIn(name, self.errors)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
