"""Find pictures, and read them as cameras and phones write them."""

import hashlib
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sulearn.features import vector_cache
from sulearn.features.progress import log_share

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 170_000_000
FILE, PICTURE = "file", "picture"  # the id and the one column of a folder's table

# Pillow knows more formats, and runs another program to read some of them.
_FORMATS = {
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif"), "JPEG"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **dict.fromkeys((".heic", ".heif", ".hif"), "HEIF"),
    **{f".{name.lower()}": name for name in ("PNG", "WEBP", "AVIF", "GIF", "BMP")},
}
_HIDDEN = (".", "@eaDir", "__MACOSX", "$RECYCLE.BIN")  # thumbnails, resource forks and bins
_MOST_OBLONG = 8  # a model would enlarge a thin strip to a vast one
_DIGEST_BLOCK = 200


class UnreadablePictureError(ValueError):
    """A picture is missing, damaged or too large."""


def is_picture_name(name: object) -> bool:
    return isinstance(name, str | PathLike) and Path(name).suffix.lower() in _FORMATS


def list_folder(folder: Path) -> tuple[list[str], list[str]]:
    """Return the sorted paths within a folder of its pictures, and of its other visible files."""

    def fail(error: OSError) -> None:
        raise error

    names, visited = [], set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in visited:  # by a link
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        within = Path(parent).relative_to(folder)
        names += [(within / name).as_posix() for name in files if not name.startswith(_HIDDEN)]
    pictures = sorted(filter(is_picture_name, names))
    if not pictures:
        raise ValueError(f"{folder} holds no picture with a name ending in {', '.join(_FORMATS)}.")
    return pictures, sorted(set(names).difference(pictures))


def read_photos(folder: str | PathLike[str]) -> pd.DataFrame:
    """Return the pictures in a folder and its subfolders as a frame, ready for a fit.

    The index, ``file``, has each one's path within the folder, and the column ``picture`` its
    full ``Path``. Other files, and hidden ones, are passed over.
    """
    names, _ = list_folder(Path(folder))
    paths = [Path(folder, name).absolute() for name in names]
    return pd.DataFrame({PICTURE: paths}, pd.Index(names, name=FILE))


def check_picture(path: str) -> None:
    """Refuse, from its header alone, a file that is no picture or too large a one."""
    with _opened(path):
        pass


def read_picture(path: str, side: int) -> "Image":
    """Return a picture upright, in RGB on white, with its shorter side at most ``side`` pixels."""
    from PIL import Image, ImageOps

    with _opened(path) as picture:
        picture.draft(None, (side, side))  # a JPEG can be decoded at an eighth of its size
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")):  # converting would clip these to white
            picture = picture.convert("F")
            brightest = float(np.asarray(picture).max()) or 1
            picture = picture.point(lambda level: level * (255 / brightest))
        if picture.mode != (mode := "RGBA" if picture.has_transparency_data else "RGB"):
            picture = picture.convert(mode)
        shorter = min(picture.size)
        width, height = (min(length, _MOST_OBLONG * shorter) for length in picture.size)
        left, top = (picture.width - width) // 2, (picture.height - height) // 2
        scale = min(1, side / shorter)
        small = picture.resize(
            (round(scale * width), round(scale * height)),
            box=(left, top, left + width, top + height),
            reducing_gap=2,
        )
    flat = Image.new(
        "RGB", small.size, "white"
    )  # and so without a camera's notes of place and time
    flat.paste(small, mask=small if mode == "RGBA" else None)
    return flat


def digest_pictures(paths: Sequence[str]) -> list[bytes]:
    """Return a digest of each file's bytes. One that hasn't changed is not read again."""
    stamps = list(map(_stamp, paths))
    digests = vector_cache.look_up(stamps)
    new = [(stamp, path) for stamp, path in zip(stamps, paths, strict=True) if stamp not in digests]
    for start in range(0, len(new), _DIGEST_BLOCK):
        block = {stamp: _digest(path) for stamp, path in new[start : start + _DIGEST_BLOCK]}
        vector_cache.store(block)
        digests |= block
        log_share("Reading the pictures", min(1, (start + _DIGEST_BLOCK) / len(new)))
    return [digests[stamp] for stamp in stamps]


def _stamp(path: str) -> bytes:
    if not (file := Path(path)).is_file():
        raise UnreadablePictureError(
            f"There is no picture {path!r}. Correct its path, or leave that cell empty."
        )
    status = file.stat()
    return vector_cache.key_of(
        str(file.absolute()), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    )


def _digest(path: str) -> bytes:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def _opened(path: str) -> Iterator["Image"]:
    from PIL import Image

    with suppress(ImportError):  # it comes with the images extra
        from pillow_heif import register_heif_opener

        register_heif_opener()
    Image.init()
    formats = [name for name in dict.fromkeys(_FORMATS.values()) if name in Image.OPEN]
    try:
        # Pillow warns of sizes within our limit, and of faults in a camera's notes.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=formats) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield picture
    except Image.DecompressionBombError as error:
        fault = f"has more pixels than the limit of {MAX_PIXELS:,}"
        raise UnreadablePictureError(f"{path!r} {fault}") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise UnreadablePictureError(f"{path!r} is damaged, or is no picture") from error
