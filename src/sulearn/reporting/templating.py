"""Load the templates of the report, the tables and their notes."""

import jinja2

from sulearn.reporting.tables.table import Bold

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sulearn.reporting"),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.tests["bold"] = lambda cell: isinstance(cell, Bold)
