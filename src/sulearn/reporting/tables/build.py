"""Which tables each file holds."""

from sulearn.reporting import wording
from sulearn.reporting.results import Results
from sulearn.reporting.tables import budgets, comparison, leads, scores, table4, theory
from sulearn.reporting.tables.table import Table

_BY_FILE = {
    "table": scores.build,
    "ranks": leads.build,
    "priors": scores.build_priors,
    "comparison": comparison.build,
}
_BY_LAYOUT = {
    ("table", "table4"): table4.build,
    ("table", "theory"): theory.build,
    ("table", "images"): budgets.build,
    ("table", "texts"): budgets.build,
}
TABLE_FILES = tuple(_BY_FILE)


def build_tables(results: Results, file: str) -> list[Table]:
    return list(_BY_LAYOUT.get((file, results.experiment["layout"]), _BY_FILE[file])(results))


def nothing_to_show(results: Results) -> Table:
    """What a file holds where the run has nothing for it, since the workflow must write it."""
    notes = [wording.note("nothing", results), wording.note("partial", results)]
    return Table("empty", "Nothing to show", ["Method"], {"": []}, notes)


def with_display_names(table: Table, results: Results) -> Table:
    methods = results.experiment.get("methods", [])
    marked = ((name, setting) for name in methods for setting in [None, *results.settings.index])
    return table.renamed({results.label(*each): results.display(*each) for each in marked})
