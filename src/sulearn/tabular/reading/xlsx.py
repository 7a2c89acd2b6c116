"""An xlsx file, which is a zip archive of XML documents that refer to each other."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"

# A formula whose cell ends with no value. One that gave empty text has the type "str".
_UNSAVED = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f [^>]*/>)\s*(?!\s|<(?:\w+:)?v>[^<])")


class Package:
    """The file in memory. The parts that aren't edited are saved byte for byte."""

    def __init__(self, file: Path | io.BytesIO) -> None:
        with zipfile.ZipFile(file) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self._edited: dict[str, etree._Element] = {}
        self.book = self.targets("")["officeDocument"]

    def read(self, part: str) -> etree._Element:
        if part in self._edited:
            return self._edited[part]
        return etree.fromstring(self.parts[part], etree.XMLParser(resolve_entities=False))

    def edit(self, part: str) -> etree._Element:
        """Return a document, whose changes will be saved."""
        return self._edited.setdefault(part, self.read(part))

    def links_part(self, part: str) -> str:
        """Name the document that lists what ``part`` refers to; "" is the archive itself."""
        folder, name = posixpath.split(part)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        self.parts.setdefault(links, f'<Relationships xmlns="{_PACKAGE}/relationships"/>'.encode())
        return links

    def targets(self, part: str) -> dict[str, str]:
        """Name the documents that ``part`` refers to, by each link's id and by its kind."""
        found = {}
        for link in self.read(self.links_part(part)):
            path = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target")))
            kind = link.get("Type").rpartition("/")[2]
            found[link.get("Id")] = found[kind] = posixpath.normpath(path).lstrip("/")
        return found

    def sheet_part(self, title: str) -> str:
        path = "string(*/*[local-name()='sheet' and @name=$title]/@*[local-name()='id'])"
        return self.targets(self.book)[self.read(self.book).xpath(path, title=title)]

    def unsaved_formulas(self, title: str) -> dict[int, list[int]]:
        """Return, by column, the rows of formulas that no spreadsheet has worked out yet."""
        part, found = self.sheet_part(title), defaultdict(list)
        if re.search(rb"[<:]f[ >]", self.parts[part]) and _UNSAVED.search(self.parts[part]):
            for cell in self.read(part).iterfind(".//{*}c[@r]/{*}f/.."):
                if (value := cell.findtext("{*}v")) is None or not (
                    value or cell.get("t") == "str"
                ):
                    row, column = xl_cell_to_rowcol(cell.get("r"))
                    found[column].append(row + 1)
        return dict(found)

    def as_bytes(self) -> bytes:
        for part, root in self._edited.items():
            self.parts[part] = etree.tostring(root, encoding="UTF-8", standalone=True)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for part, content in self.parts.items():
                archive.writestr(part, content)
        return buffer.getvalue()
