"""Add pictures to a worksheet, beside any shapes and charts that it has."""

import io
from itertools import count
from uuid import uuid4

from lxml import etree
from PIL import Image

from sulearn.tabular.reading.xlsx import Package

_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_DRAWING_ML = "http://schemas.openxmlformats.org/drawingml/2006"
_SPACES = (
    f'xmlns:xdr="{_DRAWING_ML}/spreadsheetDrawing" xmlns:a="{_DRAWING_ML}/main" xmlns:r="{_LINKS}"'
)
_AFTER_THE_DRAWING = (  # Excel refuses a sheet's elements in another order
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
        self._package, sheet = package, package.edit(sheet_part)
        if sheet.find("{*}drawing") is None:
            kind = "application/vnd.openxmlformats-officedocument.drawing+xml"
            link = self._attach(
                sheet_part, "drawing", "xml", kind, f"<xdr:wsDr {_SPACES}/>".encode()
            )
            reference = etree.Element(etree.QName(sheet, "drawing"), {f"{{{_LINKS}}}id": link})
            later = (i for i, e in enumerate(sheet) if str(e.tag).endswith(_AFTER_THE_DRAWING))
            sheet.insert(next(later, len(sheet)), reference)
        self._part = package.targets(sheet_part)[sheet.find("{*}drawing").get(f"{{{_LINKS}}}id")]
        shapes = package.edit(self._part).iterfind(".//{*}cNvPr")
        self._numbers = count(1 + max((int(shape.get("id")) for shape in shapes), default=0))
        self._links: dict[bytes, str] = {}

    def add(self, row: int, column: int, jpeg: bytes, top: int) -> None:
        """Pin a picture ``top`` pixels below a cell's corner, so that it moves with its row."""
        if jpeg not in self._links:
            self._links[jpeg] = self._attach(self._part, "image", "jpeg", "image/jpeg", jpeg)
        width, height = Image.open(io.BytesIO(jpeg)).size
        lengths = {"top": top, "width": width, "height": height}
        picture = _PICTURE.format(
            spaces=_SPACES,
            row=row,
            column=column,
            number=next(self._numbers),
            link=self._links[jpeg],
            **{name: pixels * _UNITS_A_PIXEL for name, pixels in lengths.items()},
        )
        self._package.edit(self._part).append(etree.XML(picture))

    def _attach(self, owner: str, role: str, suffix: str, kind: str, content: bytes) -> str:
        """Add a part that ``owner`` refers to, and return the id by which it does."""
        package, folder = self._package, "media" if role == "image" else "drawings"
        names = (f"xl/{folder}/{role}{n}.{suffix}" for n in count(1))
        part = next(name for name in names if name not in package.parts)
        package.parts[part], link = content, f"R{uuid4().hex}"
        types, links = package.edit("[Content_Types].xml"), package.edit(package.links_part(owner))
        etree.SubElement(
            types, etree.QName(types, "Override"), PartName=f"/{part}", ContentType=kind
        )
        relation = {"Id": link, "Type": f"{_LINKS}/{role}", "Target": f"/{part}"}
        etree.SubElement(links, etree.QName(links, "Relationship"), relation)
        return link
