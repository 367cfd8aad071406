"""Fails when an option, a choice or a JSON key of a release has disappeared.

At a release, `surface_test.py PROGRAM --record` writes what the program has to the fixture.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(sys.argv[1]).resolve()
FIXTURE = Path(__file__).parent.parent / "fixtures/released/program.json"
CALLS = [
    "devices",
    "generate bash",
    "extract page.pgm -o mask.png -m paper -b cpu --regions regions.json",
    "score mask.png mask.png",
    "mlp train rows.csv -o net --epochs 1 -b cpu",
    "mlp run net rows.csv -o out.csv -b cpu",
    "mlp info net",
    "mlp info paper",
    "mlp export net -o net.onnx",
    "mlp import net.onnx -o imported",
    "kohonen train rows.csv -o classes --epochs 1 -b cpu",
    "kohonen test classes rows.csv -b cpu",
    "som train rows.csv -o map --epochs 1 -b cpu",
    "som map map rows.csv -o units.csv -b cpu",
    "som plot map -o map.png",
    "somoclu -x 3 -y 3 -k 0 rows.csv prefix",
    "gng fit rows.csv -o gas --ignore label --nodes 4 -b cpu",
    "gng track frames -o tracked --nodes 4 -b cpu",
    "view som rows.csv --screenshot view.png --window 120x120 -b cpu",
    "view kohonen rows.csv --screenshot view.png --window 120x120 -b cpu",
    "view gng page.pgm --nodes 4 --screenshot view.png --window 120x120 -b cpu",
    "view page page.pgm -m paper --screenshot view.png --window 120x120 -b cpu",
    "bench extract page.pgm --only cpu --budget 0",
    "bench book page.pgm -m paper --pages 2 --only cpu --budget 0",
    "bench mlp --shape 4-4 --rows 8 --only cpu --budget 0",
    "bench matmul --shape 8 --only cpu --budget 0",
    "bench widths page.pgm --widths 64 --budget 0",
    "bench som --shape 50x4x3x3 --epochs 1 --only cpu --budget 0",
]


def options_of(command):
    """Each command, and each of its options and their choices, as words."""
    text = subprocess.check_output([PROGRAM, *command, "--help"], text=True)
    own, _, below = text.partition("\nSubcommands:\n")
    words = []
    for names, choices in re.findall(r"(?m)^  (-\S+)(?: \w+:\{(.*?)\})?", own):
        words += names.split(",")
        words += [f"{names.split(',')[-1]}={choice}" for choice in choices.split(",") if choice]
    found = {" ".join(["texelnet", *command]): " ".join(words)}
    for name in re.findall(r"(?m)^  (\w+)", below):
        found |= options_of([*command, name])
    return found


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    if not isinstance(value, dict):
        return set()
    return {
        key
        for name, item in value.items()
        for key in {path + name, *keys_of(item, f"{path}{name}.")}
    }


def json_keys(folder):
    draw = random.Random(0).random
    rows = [f"{draw() + i % 2},{draw()},{'ab'[i % 2]}\n" for i in range(40)]
    (folder / "rows.csv").write_text("x,y,label\n" + "".join(rows))
    letters = [20 < x < 100 and 20 < y < 32 and x % 6 < 2 for y in range(64) for x in range(128)]
    (folder / "page.pgm").write_bytes(b"P5 128 64 255\n" + bytes(240 - 220 * i for i in letters))
    (folder / "frames").mkdir()
    shutil.copy(folder / "page.pgm", folder / "frames")
    found = {}
    for call in CALLS:
        text = subprocess.check_output([PROGRAM, *call.split(), "--json", "-q"], cwd=folder)
        found[call] = keys_of(json.loads(text))
    found["regions.json"] = keys_of(json.loads((folder / "regions.json").read_text()))
    found["devices"].discard("backends.reason")  # Only a back end that is missing has one.
    return {call: " ".join(sorted(keys)) for call, keys in found.items()}


if (
    b'"available":true'
    not in re.search(
        rb'"gl-passes".*?}', subprocess.check_output([PROGRAM, "devices", "--json"])
    ).group()
):
    print("skipped: the viewer's keys need OpenGL")
    sys.exit(77)
with tempfile.TemporaryDirectory() as scratch:
    surface = options_of([]) | json_keys(Path(scratch))
if "--record" in sys.argv:
    FIXTURE.write_text(json.dumps(surface, indent=1) + "\n")
lost = {
    name: missing
    for name, words in json.loads(FIXTURE.read_text()).items()
    if (missing := set(words.split()) - set(surface.get(name, "").split()))
}
assert not lost, f"released names have disappeared: {lost}"
