"""Which tables each file holds."""

from sulearn.reporting import wording
from sulearn.reporting.layouts import LAYOUTS
from sulearn.reporting.results import Results
from sulearn.reporting.tables import budgets, comparison, leads, scores, table4, theory
from sulearn.reporting.tables.table import Table

_MAIN = {"scores": scores, "budgets": budgets, "table4": table4, "theory": theory}
_OTHERS = {"ranks": leads.build, "priors": scores.build_priors, "comparison": comparison.build}
TABLE_FILES = ("table", *_OTHERS)


def build_tables(results: Results, file: str) -> list[Table]:
    main = _MAIN[LAYOUTS[results.experiment["layout"]].table]
    return list((main.build if file == "table" else _OTHERS[file])(results))


def nothing_to_show(results: Results) -> Table:
    """What a file holds where the run has nothing for it, since the workflow must write it."""
    notes = [wording.note("nothing", results), wording.note("partial", results)]
    return Table("empty", "Nothing to show", ["Method"], {"": []}, notes)


def with_display_names(table: Table, results: Results) -> Table:
    methods = results.experiment.get("methods", [])
    marked = ((name, setting) for name in methods for setting in [None, *results.settings.index])
    return table.renamed({results.label(*each): results.display(*each) for each in marked})
