"""Small copies of the items' pictures, for a sheet or a page."""

import io

from sulearn.features.pictures import read_picture

SIDE = 200  # pixels, at most


def thumbnail(path: str, side: int = SIDE) -> bytes:
    """Return a JPEG, without the camera's notes."""
    picture, buffer = read_picture(path, side), io.BytesIO()
    picture.thumbnail((side, side))
    picture.save(buffer, "JPEG", quality=80)
    return buffer.getvalue()
