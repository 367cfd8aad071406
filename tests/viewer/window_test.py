"""Drives the real window under Xvfb, with real key and mouse events, and reads the X screen.

Usage: window_test.py TEXELNET [OPTION...]. The options go to each `view` command.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

try:
    import numpy as np
    from PIL import Image
except ImportError:
    print("skipped: numpy or pillow is missing")
    sys.exit(77)

PROGRAM = str(Path(sys.argv[1]).resolve())
OPTIONS = sys.argv[2:] or ["-b", "cpu"]
PANEL = 288
YELLOW, PINK = (252, 229, 38), (217, 0, 77)


def eventually(what, check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.05)
    return result


def xdo(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()


def count(picture, colour):
    return int((np.abs(picture.astype(int) - colour).max(axis=2) < 12).sum())


class WindowTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.screen = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        server = cls.launch(
            ["Xvfb", "-displayfd", "1", "-screen", "0", "1000x700x24", "-noreset"]
            + ["-nolisten", "tcp", "-fbdir", cls.screen],
            stdout=subprocess.PIPE,
        )
        os.environ["DISPLAY"] = ":" + server.stdout.readline().decode().strip()
        if shutil.which("openbox"):
            cls.launch(["openbox"], stdout=subprocess.DEVNULL)
            eventually("the window manager", lambda: xdo("get_num_desktops"))

    @classmethod
    def launch(cls, command, **options):
        process = cls.enterClassContext(
            subprocess.Popen(command, stderr=subprocess.DEVNULL, **options)
        )
        cls.addClassCleanup(process.terminate)
        return process

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        random = np.random.default_rng(0)
        np.save(self.folder / "rows.npy", random.random((3000, 5), dtype=np.float32))
        np.save(self.folder / "flat.npy", random.random((3000, 2), dtype=np.float32))
        np.save(self.folder / "cloud.npy", random.random((3000, 3), dtype=np.float32))

    def view(self, *arguments):
        command = [PROGRAM, "view", *arguments, *OPTIONS, "--window", "800x500"]
        self.process = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)
        )
        self.addCleanup(self.process.kill)

        def find():
            if self.process.poll() is not None:
                self.fail(self.process.stderr.read())
            return xdo("search", "--onlyvisible", "--name", "^texelnet: ")

        self.window = eventually("the window", find)
        self.focus()

    def focus(self):
        xdo("windowfocus", "--sync", self.window)
        self.move(5, 495)

    def title(self):
        return xdo("getwindowname", self.window)

    def expect(self, words):
        with contextlib.suppress(AssertionError):
            eventually("the title", lambda: words in self.title())
        self.assertIn(words, self.title())

    def steps(self):
        return int(self.title().split()[1])

    def move(self, x, y):
        xdo("mousemove", "--window", self.window, x, y)

    def click(self, x, y, button=1):
        self.move(x, y)
        xdo("click", button)

    def drag(self, start, end):
        self.move(*start)
        xdo("mousedown", 1)
        self.move(*end)
        xdo("mouseup", 1)

    def scene(self):
        """What the X server shows to the right of the panel."""
        self.move(0, 0)
        place = dict(line.split("=") for line in xdo("getmouselocation", "--shell").split())
        x, y = int(place["X"]), int(place["Y"])
        pixels = np.frombuffer(
            (self.screen / "Xvfb_screen0").read_bytes()[-4 * 700_000 :], np.uint8
        )
        return pixels.reshape(700, 1000, 4)[y : y + 500, x + PANEL : x + 800, 2::-1]

    def settled(self):
        def twice():
            first = self.scene()
            time.sleep(0.4)
            return np.array_equal(first, self.scene()) and first.std() > 5 and [first]

        return eventually("a still picture", twice)[0]

    def changed_from(self, before):
        eventually("another picture", lambda: not np.array_equal(self.scene(), before))
        return self.settled()

    def close(self, key="Escape"):
        xdo("key", key)
        self.assertEqual(self.process.wait(timeout=60), 0, self.process.stderr.read())

    def test_a_gas_steps_runs_resets_and_saves(self):
        self.view("gng", "flat.npy", "--paused", "--nodes", "150", "--lambda", "100")
        self.expect(": 0 signals, paused")
        start = self.settled()
        xdo("key", "period")
        self.expect(": 100 signals, paused")
        self.click(110, 24)  # Step
        self.expect(": 200 signals, paused")
        xdo("key", "space")
        self.expect("finished")
        self.assertGreater(count(self.settled(), YELLOW), 5 * count(start, YELLOW))
        self.click(245, 24)  # Save
        eventually("the model", (self.folder / "graph.gng").exists)
        self.assertIn(b'"gng"', (self.folder / "graph.gng").read_bytes())
        xdo("key", "space", "r")
        self.expect(": 0 signals, paused")
        eventually("the first picture", lambda: np.array_equal(self.scene(), start))
        self.close()

    def test_the_mouse_turns_and_zooms_the_camera(self):
        self.view("gng", "cloud.npy", "--nodes", "50")
        self.expect("finished")
        first = self.settled()
        self.drag((500, 250), (580, 280))
        turned = self.changed_from(first)
        self.click(540, 250, button=5)
        smaller = self.changed_from(turned)
        spread = [
            np.nonzero(picture[:460].max(axis=2) > 60)[1].std() for picture in (turned, smaller)
        ]
        self.assertAlmostEqual(spread[1] / spread[0], 0.8, delta=0.06)
        xdo("key", "f")
        eventually("the fitted view", lambda: np.array_equal(self.scene(), turned))
        self.close()

    def test_resizing_minimising_and_closing_during_training_are_safe(self):
        self.view("som", "rows.npy", "--size", "20x20", "--epochs", "1000000")
        self.expect("training")
        for view, (width, height) in enumerate([(170, 130), (950, 640), (333, 555), (700, 420)]):
            xdo("key", view + 1)
            xdo("windowsize", "--sync", self.window, width, height)
            before = self.steps()
            eventually("more training", lambda before=before: self.steps() > before)
        if shutil.which("openbox"):
            xdo("windowminimize", "--sync", self.window)
            time.sleep(0.5)
            xdo("windowactivate", "--sync", self.window)
        else:
            xdo("windowunmap", "--sync", self.window, "windowmap", "--sync", self.window)
        self.focus()
        xdo("key", "p")
        eventually("the picture", (self.folder / "texelnet-1.png").exists)
        with Image.open(self.folder / "texelnet-1.png") as picture:
            self.assertEqual(picture.size, (700, 420))
            self.assertGreater(count(np.asarray(picture)[:, PANEL:], YELLOW), 100)
        self.expect("training")
        self.close("alt+F4" if shutil.which("openbox") else "Escape")

    def test_a_page_has_a_threshold_views_and_back_ends(self):
        with Image.open(Path(__file__).parents[2] / "assets/page.jpg") as page:
            page.crop((420, 100, 660, 300)).save(self.folder / "page.png")
        self.view("page", "page.png", "-m", "paper")
        self.expect("threshold 0.65")
        side_by_side = self.settled()
        self.assertGreater(count(side_by_side[:, 256:], (0, 0, 0)), 5000)
        xdo("key", "2")
        overlay = self.changed_from(side_by_side)
        self.drag((150, 54), (400, 54))  # The slider, past its end.
        self.expect("threshold 1.00")
        self.assertLess(count(self.changed_from(overlay), PINK), count(overlay, PINK) / 20)
        self.click(170, 54)
        self.expect("threshold 0.6")
        before = self.title()
        xdo("key", "b")
        eventually("another back end", lambda: self.title() != before)
        self.assertAlmostEqual(count(self.settled(), PINK) / count(overlay, PINK), 1, delta=0.08)
        xdo("key", "s", "3")
        eventually("the mask", (self.folder / "mask.png").exists)
        eventually("the hidden units", lambda: count(self.scene(), (68, 1, 84)) > 500)
        gallery = self.settled()
        self.click(570, 70)
        self.changed_from(gallery)
        self.close()


if __name__ == "__main__":
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        print("skipped: Xvfb or xdotool is missing")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1], verbosity=2)
