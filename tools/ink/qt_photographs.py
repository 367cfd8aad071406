"""Copies the photographs out of Qt's resource files, which hold their WebP bytes unchanged.

Usage: qt_photographs.py FOLDER FILE.rcc...
"""

import io
import re
import sys
from pathlib import Path

from PIL import Image

# Smaller images, and those with transparent parts, are icons.
LEAST_SIDE = 400


def copy_photographs(resources: Path, folder: Path) -> None:
    content = resources.read_bytes()
    for number, head in enumerate(re.finditer(rb"RIFF(....)WEBP", content, re.DOTALL)):
        file = content[head.start() : head.end(1) + int.from_bytes(head[1], "little")]
        image = Image.open(io.BytesIO(file))
        if image.mode == "RGB" and min(image.size) >= LEAST_SIDE:
            (folder / f"{resources.stem}-{number}.webp").write_bytes(file)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        copy_photographs(Path(name), Path(sys.argv[1]))
