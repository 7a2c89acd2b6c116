"""Copy a run into results/reference and figures/reference. ``make record`` calls this.

With the names of experiments as arguments, it replaces only their parts of the record.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from sulearn.experiments.settings import DEMO_PREFIX
from sulearn.reporting.layouts import figure_names
from sulearn.reporting.stored import read_provenance


def record(root: Path, experiments: list[str], keep_others: bool = False) -> None:
    """Replace the record, once every file of the new one has been found and copied.

    With ``keep_others``, the record's report stays as it is, and has to be redrawn.
    """
    results, figures = root / "results", root / "figures"
    files, stems = [] if keep_others else [results / "report.html"], []
    for name in experiments:
        if not (results / name / "provenance.json").exists():
            raise FileNotFoundError(f"{name} has no results. Run `snakemake {name}` first.")
        provenance = read_provenance(results / name)
        experiment = provenance["experiment"]
        if provenance.get("borrowed"):
            raise ValueError(f"{name} borrows scores from the record. Set `borrow: false`.")
        if shortfalls := experiment["partial"]:
            raise ValueError(f"{name} is partial ({', '.join(shortfalls)}). Record a full run.")
        # The experiment's own page may be from an earlier run, and report.html has all of it.
        files += [p for p in (results / name).iterdir() if p.is_file() and p.suffix != ".html"]
        files += [results / name / d / "scores.csv" for d in experiment.get("datasets", [])]
        stems += figure_names(name, experiment["layout"])
    images = [figures / f"{stem}.{suffix}" for stem in stems for suffix in ("pdf", "png")]

    with TemporaryDirectory(dir=results) as scratch:
        for folder, paths in ((results, files), (figures, images)):
            if keep_others:
                _copy_others(folder / "reference", Path(scratch, folder.name), experiments)
            for path in paths:
                copy = Path(scratch, folder.name, path.relative_to(folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        for folder in (results, figures):
            shutil.rmtree(folder / "reference", ignore_errors=True)
            shutil.move(Path(scratch, folder.name), folder / "reference")


def _copy_others(source: Path, target: Path, experiments: list[str]) -> None:
    """Copy a folder of the record, less these experiments' results. Their figures are replaced."""
    if source.exists():
        shutil.copytree(source, target)
    for name in experiments:
        shutil.rmtree(target / name, ignore_errors=True)


def main(chosen: list[str]) -> None:
    names = yaml.safe_load(Path("config/experiments.yaml").read_bytes())["experiments"]
    full = [name for name in names if not name.startswith(DEMO_PREFIX)]
    if unknown := [name for name in chosen if name not in full]:
        raise ValueError(f"The record has no place for {unknown[0]}. It holds: {', '.join(full)}.")
    record(Path(), chosen or full, keep_others=bool(chosen))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
