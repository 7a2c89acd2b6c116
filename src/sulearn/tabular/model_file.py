"""Save and load a model. docs/model-file.md describes the format."""

import io
import json
import re
import zipfile
import zlib
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from sulearn.features.encoding import Encoding
from sulearn.pair_likelihood.familiarity import PREFIX, Familiarity
from sulearn.pair_likelihood.model import PairModel
from sulearn.tabular import limits
from sulearn.tabular.changes import ColumnSummary
from sulearn.tabular.model import TableModel
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.output import open_output
from sulearn.tabular.replacing import DESCRIPTION, MODEL_FORMAT
from sulearn.tabular.scorers import LinearScorer, Version1Scorer

VERSION = 3

_ScorerName = Literal["pair", "linear", "version-1"]
_SCORERS: dict[_ScorerName, Any] = {
    "pair": PairModel,
    "linear": LinearScorer,
    "version-1": Version1Scorer,
}
_HABITS = ("decimal", "date_order", "separator", "missing")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # from the archive
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),  # from its contents
)


class _Description(BaseModel, strict=True, allow_inf_nan=False, extra="forbid"):
    """The content of model.json."""

    format: str = MODEL_FORMAT
    version: int = VERSION
    written_by: str
    method: str
    id_column: str
    classes: list[int] | list[str]
    shares: list[float]
    offsets: list[float]
    scorer: _ScorerName
    encoder: dict[str, Any]
    summaries: dict[str, ColumnSummary]
    decimal: str | None
    date_order: str | None
    separator: str | None
    missing: tuple[str, ...]


class _NewerFormat(Exception):
    """The file is sound, but of a version that this release doesn't know."""


def save_model(model: TableModel, path: str | PathLike[str]) -> None:
    """Write a model atomically. The same model gives the same bytes."""
    columns, arrays = model.encoder.to_state()
    arrays |= model.familiarity.to_arrays() if model.familiarity else {}
    description = _Description(
        written_by=f"sulearn {version('sulearn')}",
        method=model.method,
        id_column=model.id_column,
        classes=model.classes,
        shares=model.shares,
        offsets=model.offsets,
        scorer=next(name for name, kind in _SCORERS.items() if isinstance(model.scorer, kind)),
        encoder=columns,
        summaries=model.summaries,
        **{name: getattr(model.habits, name) for name in _HABITS},
    )
    with open_output(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        with archive.open(DESCRIPTION, "w") as member:
            member.write(description.model_dump_json(indent=2).encode())
        for name, array in (arrays | model.scorer.to_arrays()).items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_model(path: str | PathLike[str]) -> TableModel:
    """Read a file that ``sulearn fit`` wrote. Nothing in it is run as code.

    Raises
    ------
    ValueError
        If the file is truncated, damaged, no model, or in a newer format.
    """
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive, np.errstate(all="ignore"):
                return _build_model(*_read_archive(archive))
        except _NewerFormat as error:
            raise ValueError(
                f"{path} is in model format {error}, newer than the format {VERSION} that this "
                "sulearn reads. Upgrade sulearn, or fit the model again."
            ) from None
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is not a sulearn model file, or is truncated or damaged "
                f"({_explain(error)}). Check the name, copy the file again, or fit the model again."
            ) from error


def _read_archive(archive: zipfile.ZipFile) -> tuple[_Description, dict[str, np.ndarray]]:
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_BYTES:
        raise ValueError("it is too large")
    content = json.loads(archive.read(DESCRIPTION))
    if content["format"] != MODEL_FORMAT or content["version"] < 1:
        raise ValueError("its format is unknown")
    if content["version"] > VERSION:
        raise _NewerFormat(content["version"])
    # Reading a member whole makes the archive verify its checksum.
    arrays = {
        name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
        for name in archive.namelist()
        if name != DESCRIPTION
    }
    if content["version"] == 1:
        arrays |= {name: np.array(content.pop(name), dtype=float) for name in ("sign", "shift")}
        content = _upgrade_version_1(content)
    if content["version"] <= 2:
        _upgrade_version_2(content)
    if unsound := [
        n for n, a in arrays.items() if a.dtype.kind not in "biuf" or not np.isfinite(a).all()
    ]:
        raise ValueError(f"{unsound[0]!r} holds more than finite numbers")
    return _Description.model_validate_json(json.dumps(content)), arrays


def _upgrade_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """Restate a version 1 description. It has no summaries, so no change can be noticed."""
    columns, prior = content.pop("columns"), content.pop("prior")
    return content | {
        "classes": [-1, 1],
        "shares": [1 - prior, prior],
        "offsets": [0, 0],
        "scorer": "version-1",
        "encoder": {"columns": [{**column, "form": column["kind"]} for column in columns]},
        "summaries": {column["name"]: {"unit": dict(column).get("unit", "")} for column in columns},
        "separator": None,
    }


def _upgrade_version_2(content: dict[str, Any]) -> None:
    """State what that version took for granted."""
    for summary in content["summaries"].values():
        summary["ticks"] = True
    for column in content["encoder"]["columns"]:
        if column["form"] == "embedded-text":
            # Xenova has only ONNX exports of these models. The probe vouches for the originals.
            original = re.sub("^Xenova/(?=all-|multi-qa-|paraphrase-)", "", column["model"])
            column |= {"model": original, "revision": "", "max_tokens": 256}


def _build_model(description: _Description, arrays: dict[str, np.ndarray]) -> TableModel:
    has_patches = any(name.startswith(PREFIX) for name in arrays)
    model = TableModel(
        method=description.method,
        id_column=description.id_column,
        classes=list(description.classes),
        shares=description.shares,
        offsets=description.offsets,
        encoder=Encoding.from_state(description.encoder, arrays),
        scorer=_SCORERS[description.scorer].from_arrays(arrays),
        habits=ReadOptions(**{name: getattr(description, name) for name in _HABITS}),
        summaries=description.summaries,
        familiarity=Familiarity.from_arrays(arrays) if has_patches else None,
    )
    kinds = {column.name: column.kind for column in model.encoder.columns_}
    sized = {name for name, summary in model.summaries.items() if summary.sizes}
    if kinds.keys() != model.summaries.keys() or any(kinds[name] != "number" for name in sized):
        raise ValueError("its summaries are not those of its columns")
    if model.familiarity and len(model.familiarity.mean) != model.encoder.n_features_:
        raise ValueError(f"the arrays named {PREFIX}... are for other columns")
    trial = model.probabilities(np.zeros((1, model.encoder.n_features_)))
    counts = {len(set(model.classes)), *map(len, (model.classes, model.shares, model.offsets))}
    if counts != {trial.shape[1]}:
        raise ValueError(f"it needs {trial.shape[1]} distinct classes, shares and offsets")
    if not np.isfinite(trial).all():
        raise ValueError("it predicts no number")
    return model


def _explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))!r}: {first['msg']}"
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error).removesuffix(".")
