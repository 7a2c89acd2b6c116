"""Copy a full run into results/reference and figures/reference. ``make record`` calls this."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from sulearn.experiments.settings import DEMO_PREFIX
from sulearn.reporting.layouts import figure_names
from sulearn.reporting.stored import read_provenance


def record(root: Path, experiments: list[str]) -> None:
    """Replace the record, once every file of the new one has been found and copied."""
    results, figures = root / "results", root / "figures"
    files, stems = [results / "report.html"], []
    for name in experiments:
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
            for path in paths:
                copy = Path(scratch, folder.name, path.relative_to(folder))
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
        for folder in (results, figures):
            shutil.rmtree(folder / "reference", ignore_errors=True)
            shutil.move(Path(scratch, folder.name), folder / "reference")


if __name__ == "__main__":
    names = yaml.safe_load(Path("config/experiments.yaml").read_bytes())["experiments"]
    try:
        record(Path(), [name for name in names if not name.startswith(DEMO_PREFIX)])
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
