"""Embedding beside a bare `encode`: from an empty cache, from a full one, and its peak memory.

The texts and photos are synthetic. It needs `make install-models`.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import timed
from PIL import Image

from sulearn.features.embedded import Embedded, EmbeddedPicture, EmbeddedText
from sulearn.features.pretrained import EXAMPLES, Pretrained

N_TEXTS, N_PHOTOS, N_REPEATS = 1_500, 24, 2
PHOTO, SIZES = (2000, 1500), ((800, 600), (4000, 3000), (8000, 6000))
WORDS = "why was my card declined when I tried to top up the account abroad last week".split()  # noqa: SIM905
FIT = """
import re, sys
from sulearn.features.encoder import FrameEncoder
from sulearn.features.pictures import read_photos
FrameEncoder().fit(read_photos(sys.argv[1]))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def write_photos(folder: Path, size: tuple[int, int]) -> list[str]:
    folder.mkdir()
    paths = [str(folder / f"{n}.jpg") for n in range(N_PHOTOS)]
    for seed, path in enumerate(paths):
        colours = np.random.default_rng(seed).integers(256, size=(60, 80, 3), dtype=np.uint8)
        Image.fromarray(colours).resize(size, Image.Resampling.BILINEAR).save(path)
    return paths


def compare(column: type[Embedded], values: list[str], read: Callable, folder: Path) -> None:
    from sentence_transformers import SentenceTransformer

    name = EXAMPLES[column.medium]
    bare, ours = SentenceTransformer(name), Pretrained.find(column.medium, name)
    times = []
    for repeat in range(N_REPEATS):  # the first also loads the model
        os.environ["SULEARN_CACHE"] = str(folder / f"cache-{repeat}")
        encoding, _ = timed(lambda: bare.encode(list(map(read, values))))
        times.append([encoding, *(timed(lambda: column.embed(ours, values))[0] for _ in "12")])
    encoding, first, cached = np.min(times, axis=0)
    print(
        f"{len(values):,} {column.medium}s: a bare encode takes {encoding:.1f} CPU s; ours "
        f"{first / encoding:.2f} of that, and {cached / encoding:.4f} once cached"
    )


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(WORDS, rng.integers(5, 30))) for _ in range(N_TEXTS)]
    with TemporaryDirectory() as name:
        folder = Path(name)
        compare(EmbeddedText, texts, str, folder)
        compare(EmbeddedPicture, write_photos(folder / "photos", PHOTO), Image.open, folder)
        for width, height in SIZES:
            write_photos(photos := folder / str(width), (width, height))
            peak = int(subprocess.check_output([sys.executable, "-c", FIT, photos]))
            print(f"photos of {width * height / 1e6:.1f} million pixels: {peak / 1e6:.2f} GB")


if __name__ == "__main__":
    main()
