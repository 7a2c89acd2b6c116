"""An xlsx file in memory. The parts that aren't edited are saved byte for byte."""

import io
import posixpath
import zipfile
from collections.abc import Collection
from itertools import count

from lxml import etree

from sulearn.tabular.reading import xlsx

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"


class Package:
    def __init__(self, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self._parts = {name: archive.read(name) for name in archive.namelist()}
        self._edited: dict[str, etree._Element] = {}

    def edit(self, part: str) -> etree._Element:
        """Return a document, whose changes will be saved."""
        if part not in self._edited:
            self._edited[part] = xlsx.parse(self._parts[part])
        return self._edited[part]

    def add(self, pattern: str, content: bytes, content_type: str) -> str:
        """Add a part, and return its name: ``pattern`` with the first free number in it."""
        part = next(name for name in map(pattern.format, count(1)) if name not in self._parts)
        self._parts[part] = content
        etree.SubElement(
            self.edit("[Content_Types].xml"),
            f"{{{_PACKAGE}/content-types}}Override",
            PartName=f"/{part}",
            ContentType=content_type,
        )
        return part

    def link(self, part: str, target: str, kind: str) -> str:
        """Let one part refer to another, and return the id by which it does."""
        links = self._links(part)
        taken = {link.get("Id") for link in links}
        link_id = next(name for name in map("rId{}".format, count(1)) if name not in taken)
        etree.SubElement(
            links,
            f"{{{_PACKAGE}/relationships}}Relationship",
            Id=link_id,
            Type=f"{LINKS}/{kind}",
            Target=posixpath.relpath(f"/{target}", f"/{posixpath.dirname(part)}"),
        )
        return link_id

    def follow(self, part: str, link_id: str) -> str:
        return xlsx.target_of(next(e for e in self._links(part) if e.get("Id") == link_id), part)

    def as_bytes(self) -> bytes:
        for part, root in self._edited.items():
            self._parts[part] = etree.tostring(root, encoding="UTF-8", standalone=True)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for part, content in self._parts.items():
                archive.writestr(part, content)
        return buffer.getvalue()

    def _links(self, part: str) -> etree._Element:
        none = f'<Relationships xmlns="{_PACKAGE}/relationships"/>'.encode()
        self._parts.setdefault(xlsx.links_part(part), none)
        return self.edit(xlsx.links_part(part))


def insert_before(parent: etree._Element, child: etree._Element, later: Collection[str]) -> None:
    """Add an element ahead of any with these names. Excel refuses them in another order."""
    places = (i for i, other in enumerate(parent) if str(other.tag).rpartition("}")[2] in later)
    parent.insert(next(places, len(parent)), child)
