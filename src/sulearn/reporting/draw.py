"""Write an experiment's summary, tables and figures, each told by its file's name."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

from sulearn.atomic import write_text
from sulearn.reporting.results import Results
from sulearn.reporting.summary import summarise
from sulearn.reporting.tables.build import (
    TABLE_FILES,
    build_tables,
    nothing_to_show,
    with_display_names,
)
from sulearn.reporting.tables.latex import to_latex
from sulearn.reporting.tables.markdown import to_markdown
from sulearn.reporting.tables.table import Table


def draw(folder: Path, outputs: Iterable[Path], published: Path | None) -> None:
    results = Results.load(folder, published)
    figures, tables = defaultdict(list), cache(partial(build_tables, results))
    for path in outputs:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in (".pdf", ".png"):
            figures[path.stem].append(path)
        elif path.name == "summary.csv":
            summary = summarise(results.scores).round({"mean": 6, "stderr": 6})
            write_text(path, summary.to_csv(index=False))
        elif path.suffix in (".md", ".tex") and path.stem in TABLE_FILES:
            write_text(
                path, _typeset(tables(path.stem) or [nothing_to_show(results)], results, path)
            )
        else:
            raise ValueError(f"{path} names no output. See `draw --help`.")
    for name, paths in figures.items():
        _write_figure(results, name, paths)


def _typeset(tables: list[Table], results: Results, path: Path) -> str:
    """Markdown keeps the names that a config takes, and LaTeX has those that a paper prints."""
    if path.suffix == ".md":
        return to_markdown(tables)
    label = f"{results.experiment['name']} {'' if path.stem == 'table' else path.stem}"
    return to_latex([with_display_names(table, results) for table in tables], label)


def _write_figure(results: Results, name: str, paths: list[Path]) -> None:
    # A job that writes only tables should not wait for matplotlib.
    from sulearn.reporting.figures import build, canvas, losses, ranks

    own = results.experiment["name"]
    with canvas.house_style():
        if name == own:
            page = build.experiment_page(results)
        elif name == f"{own}-ranks":
            page = ranks.draw(results)
        elif name.endswith(("figure2", "figure3")):
            page = losses.figure2() if name.endswith("2") else losses.figure3()
        else:
            raise ValueError(f"{paths[0]} names no figure of {own}. See `draw --help`.")
        canvas.save(page, paths)
