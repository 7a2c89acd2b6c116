"""The parts of an xlsx file, which is a zip archive of XML documents that refer to each other."""

import posixpath
import re
import zipfile
from collections import defaultdict
from urllib.parse import unquote

from lxml import etree

# A formula whose cell ends with no value. One that gave empty text has the type "str".
_UNSAVED = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f [^>]*/>)\s*(?!\s|<(?:\w+:)?v>[^<])")


def parse(data: bytes) -> etree._Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False))


def links_part(part: str) -> str:
    """Name the document that lists what ``part`` refers to."""
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def target_of(link: etree._Element, part: str) -> str:
    """Name the document that one of ``part``'s links leads to."""
    path = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target")))
    return posixpath.normpath(path).lstrip("/")


def linked_part(archive: zipfile.ZipFile, part: str, kind: str) -> str:
    """Name the document of some kind that ``part`` refers to; "" is the archive itself."""
    links = {
        link.get("Type").rpartition("/")[2]: link for link in parse(archive.read(links_part(part)))
    }
    return target_of(links[kind], part)


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Name each sheet's document, by the sheet's title."""
    book = linked_part(archive, "", "officeDocument")
    links = {link.get("Id"): link for link in parse(archive.read(links_part(book)))}
    return {
        sheet.get("name"): target_of(links[sheet.xpath("string(@*[local-name()='id'])")], book)
        for sheet in parse(archive.read(book)).iterfind("{*}sheets/{*}sheet")
    }


def column_of(reference: str) -> int:
    """Return the column, from 0, of a cell such as AB12."""
    letters = reference.rstrip("0123456789")[::-1]
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters)) - 1


def unsaved_formulas(archive: zipfile.ZipFile, title: str) -> dict[int, list[int]]:
    """Return, by column, the row numbers of formulas that no spreadsheet has worked out yet."""
    data = archive.read(sheet_parts(archive)[title])
    found = defaultdict(list)
    if re.search(rb"[<:]f[ >]", data) and _UNSAVED.search(data):
        for formula in parse(data).iterfind(".//{*}c[@r]/{*}f"):
            cell = formula.getparent()
            value, place = cell.findtext("{*}v"), cell.get("r")
            if value is None or (not value and cell.get("t") != "str"):
                found[column_of(place)].append(int(re.sub(r"\D", "", place)))
    return dict(found)
