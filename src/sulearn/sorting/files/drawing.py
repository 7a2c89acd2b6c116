"""Add pictures to a worksheet, beside any shapes and charts that it has."""

import io

from lxml import etree
from PIL import Image

from sulearn.sorting.files.package import LINKS, MAIN, Package, insert_before
from sulearn.tabular.reading import xlsx

_DRAWING_ML = "http://schemas.openxmlformats.org/drawingml/2006"
_SPACES = (
    f'xmlns:xdr="{_DRAWING_ML}/spreadsheetDrawing" xmlns:a="{_DRAWING_ML}/main" xmlns:r="{LINKS}"'
)
_AFTER_THE_DRAWING = (
    *("legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls"),
    *("AlternateContent", "webPublishItems", "tableParts", "extLst"),
)
_UNITS_A_PIXEL = 9525
_PICTURE = """<xdr:oneCellAnchor {spaces}><xdr:from><xdr:col>{column}</xdr:col>\
<xdr:colOff>0</xdr:colOff><xdr:row>{row}</xdr:row><xdr:rowOff>{top}</xdr:rowOff></xdr:from>\
<xdr:ext cx="{width}" cy="{height}"/><xdr:pic><xdr:nvPicPr>\
<xdr:cNvPr id="{number}" name="Picture {number}"/><xdr:cNvPicPr/></xdr:nvPicPr>\
<xdr:blipFill><a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch></xdr:blipFill>\
<xdr:spPr><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></xdr:spPr></xdr:pic>\
<xdr:clientData/></xdr:oneCellAnchor>"""


class Drawing:
    """The layer of pictures over the sheet in ``sheet_part``."""

    def __init__(self, package: Package, sheet_part: str) -> None:
        sheet = package.edit(sheet_part)
        if (reference := sheet.find("{*}drawing")) is None:
            part = package.add(
                "xl/drawings/drawing{}.xml",
                f"<xdr:wsDr {_SPACES}/>".encode(),
                "application/vnd.openxmlformats-officedocument.drawing+xml",
            )
            reference = etree.Element(f"{{{MAIN}}}drawing", nsmap={"r": LINKS})
            reference.set(f"{{{LINKS}}}id", package.link(sheet_part, part, "drawing"))
            insert_before(sheet, reference, _AFTER_THE_DRAWING)
        self._package = package
        self._part = package.follow(sheet_part, reference.get(f"{{{LINKS}}}id"))
        shapes = package.edit(self._part).iterfind(".//{*}cNvPr")
        self._last_number = max((int(shape.get("id")) for shape in shapes), default=0)
        self._links: dict[bytes, str] = {}

    def add(self, row: int, column: int, jpeg: bytes, top: int) -> None:
        """Pin a picture ``top`` pixels below a cell's corner, so that it moves with its row."""
        if jpeg not in self._links:
            image = self._package.add("xl/media/image{}.jpeg", jpeg, "image/jpeg")
            self._links[jpeg] = self._package.link(self._part, image, "image")
        self._last_number += 1
        width, height = Image.open(io.BytesIO(jpeg)).size
        lengths = {"top": top, "width": width, "height": height}
        picture = _PICTURE.format(
            spaces=_SPACES,
            row=row,
            column=column,
            number=self._last_number,
            link=self._links[jpeg],
            **{name: pixels * _UNITS_A_PIXEL for name, pixels in lengths.items()},
        )
        self._package.edit(self._part).append(xlsx.parse(picture.encode()))
