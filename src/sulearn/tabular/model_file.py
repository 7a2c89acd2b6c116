"""Save and load a model. What follows is the layout of its file, at version 4.

The file is a zip archive of ``model.json`` and a NumPy ``.npy`` file for each array, so
``numpy.load`` opens it too. Any change to the layout or its meaning raises the version, and older
versions stay readable with their exact predictions.

**model.json** has these keys:

- ``format``, ``version``: ``"sulearn-model"`` and 4.
- ``written_by``, ``method``, ``shares``: the release, ``--method`` and the classes' shares. They
  are only for information.
- ``id_column``, and ``classes``: K names, all integers or all text, in the order of the scores.
- ``offsets``: what ``--prior`` adds to the scores.
- ``highest_number``: that of any class in earlier models, above which ``--like`` numbers new ones.
- ``encoder``: its ``columns`` are those that the model uses, in the order of their features.
- ``summaries``: what new items are checked against. Each column has its ``unit``, its share of the
  ``importance``, its share of ``gaps``, ``sizes`` (the 0.5, 25, 50, 75 and 99.5% quantiles of the
  absolute values that weren't zero, to two digits, if there were 20), whether those were ``whole``,
  and ``ticks`` (whether a Parquet duration or period is read as the integer that is stored).
- ``decimal``, ``date_order``, ``missing``, ``separator``: how the items' file was read.

**Columns.** Entry i of ``columns``, from 0, has a ``name``, a ``form``, and arrays whose names
start with ``column{i}_``. The form says which features it gives:

- ``number``: the number, or ``fill`` for a gap. With ``marks_gaps``, a second one is 1 for a gap.
- ``date``, ``duration``: the same, in days since 1899-12-30 UTC, or in seconds (from midnight).
- ``category``: 1 or 0 for each of ``categories``, where ``""`` is the gap.
- ``vector``: the list, or the array ``fill`` for a gap.
- ``hashed-text``: weighted counts of hashed terms, projected and made unit length by the arrays
  ``buckets``, ``weights``, ``components`` and ``scales``.
- ``embedded-text``, ``embedded-picture``: the direction of ``model``'s vector from the array
  ``mean``, then its nearness to each centre in ``topics``. The array ``probe`` is the vector of a
  fixed input, which shows whether the model has changed. ``revision`` is the hub's commit, or
  empty. ``max_tokens``, unless 0, cuts a text where ``sentence_bert_config.json`` sets no limit.

**Scores.** A row's d features x give the probabilities of the K classes:

    z = gain * arcsinh((x - center) / width) - offset                each (d,)
    odds = intercept + z·coef                                        (K - 1,) and (d, K - 1)
        + Σ_ij bump_coef[i, j] exp(-(z[j] - knots[i])² / 2)          (n, d, K - 1)
    scores = [0, *odds] + near_weight * soft_log(near) + tree_weight * soft_log(tree)
    soft_log(p) = log((p + sqrt(p² + 0.06²)) / 2)
    probabilities = softmax(scores[order] + offsets)

``near`` and ``tree`` each estimate K probabilities, and each one's arrays are all present or all
absent. Further terms like ``near`` have arrays that start with ``near2_``, ``near3_`` and so on.

    v = z·near_axes - near_origin;  w = v / sqrt(|v|² + near_flat)
    near = near_shares + Σ_j near_coef[j] exp(-near_gamma |w - near_centres[j]|²)
    tree = each class's share of the trees' votes

For a vote, a row starts at one of ``tree_roots``. From node i it goes to ``tree_children[i, 1]`` if
``z[tree_columns[i]]``, as a float32, is above ``tree_thresholds[i]``, and otherwise to
``tree_children[i, 0]``. A leaf is its own child, and votes for its entry of ``tree_classes``. Other
nodes come before their children, and everything counts from 0.

**Unfamiliar items** are told by arrays whose names start with ``familiar_``, all present or all
absent. The four rows of ``scaling`` are the center, width, gain and offset that give this z:

    distance[k] = |z - centres[k]|² - |directions[k]·(z - centres[k])|²
    unfamiliarity = sqrt(min_k distance[k] / reach[k]), or 0 if there are no centres

**Version 3** has no ``highest_number``, ``order`` or ``near2_``. Its ``scorer`` is ``linear``, if
the odds are ``weights[:d]·z + weights[d]``, or ``version-1``, or else ``pair``. Then they gain this
term, whose arrays a model keeps when it is saved again:

    Σ_ij dual_coef[i, j] exp(-gammas[i] |z - landmarks[j]|²)         (k, m, K - 1)

Its ``familiar_centres`` and ``familiar_directions`` are in the coordinates
``(z - familiar_mean)·familiar_axes``. It is the last version to fit any directions.

**Version 2** has no ``duration`` or ``embedded-picture`` columns, and no ``near_``, ``tree_`` or
``familiar_`` arrays. It is read with ``ticks`` true, ``revision`` empty and ``max_tokens`` 256.
``predict`` says to fit again if durations seem to be stored in another unit, or if the text model's
vectors were computed wrongly, as they were for dense layers, prompts and pooling but by the mean.

**Version 1** has two classes, and no ``classes``, ``shares``, ``offsets``, ``scorer``,
``summaries`` or ``separator``. It has ``prior`` for information, and ``method`` chooses the
formula. ``columns`` stands at the top level, with ``kind`` (``number``, ``date`` or ``category``)
for ``form``, a ``unit``, and categories in lower case. The arrays lack their last axis, so they
give one score, and the probability of label 1 is ``1 / (1 + exp(-(sign * score + shift)))``. With
the scorer ``version-1``, a later file holds these arrays, and ``sign`` and ``shift`` as two more.
"""

import io
import json
import re
import zipfile
import zlib
from dataclasses import astuple
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from sulearn.features.encoding import Encoding
from sulearn.features.familiarity import Familiarity
from sulearn.features.scaling import FeatureScaling
from sulearn.tabular import limits, scorers
from sulearn.tabular.columns.changes import ColumnSummary
from sulearn.tabular.model import TableModel
from sulearn.tabular.options import ReadOptions
from sulearn.tabular.writing.output import open_output
from sulearn.tabular.writing.replacing import DESCRIPTION, MODEL_FORMAT

VERSION = 4

_FIELDS = ("method", "id_column", "classes", "shares", "offsets", "highest_number", "summaries")
_FAMILIAR = {"scaling": "fd", "centres": "cd", "directions": "cqd", "reach": "c"}  # their axes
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
    highest_number: int = 0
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
    arrays |= scorers.to_arrays(model.scorer)
    if found := model.familiarity:
        parts = vars(found) | {"scaling": np.array(astuple(found.scaling))}
        arrays |= {f"familiar_{name}": array for name, array in parts.items()}
    description = _Description(
        written_by=f"sulearn {version('sulearn')}",
        encoder=columns,
        **{name: getattr(model, name) for name in _FIELDS},
        **{name: getattr(model.habits, name) for name in _HABITS},
    )
    with open_output(Path(path)) as file, zipfile.ZipFile(file, "w") as archive:
        with archive.open(DESCRIPTION, "w") as member:
            member.write(description.model_dump_json(indent=2).encode())
        for name, array in arrays.items():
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
    if content["version"] <= 3:
        scorers.restate(content.pop("scorer"), arrays)
    if content["version"] == 3 and "familiar_axes" in arrays:
        axes, mean = arrays["familiar_axes"], arrays["familiar_mean"]
        arrays["familiar_centres"] = arrays["familiar_centres"] @ axes.T + mean
        arrays["familiar_directions"] = arrays["familiar_directions"] @ axes.T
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
    encoder, familiarity = Encoding.from_state(description.encoder, arrays), None
    if any(name.startswith("familiar_") for name in arrays):
        parts = scorers.checked(arrays, _FAMILIAR, {"f": 4, "d": encoder.n_features_}, "familiar_")
        if (parts["reach"] <= 0).any():
            raise ValueError("'familiar_reach' is not positive")
        familiarity = Familiarity(FeatureScaling(*parts.pop("scaling")), **parts)
    model = TableModel(
        encoder=encoder,
        scorer=scorers.from_arrays(arrays),
        habits=ReadOptions(**{name: getattr(description, name) for name in _HABITS}),
        familiarity=familiarity,
        **{name: getattr(description, name) for name in _FIELDS},
    )
    kinds = {column.name: column.kind for column in model.encoder.columns_}
    sized = {name for name, summary in model.summaries.items() if summary.sizes}
    if kinds.keys() != model.summaries.keys() or any(kinds[name] != "number" for name in sized):
        raise ValueError("its summaries are not those of its columns")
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
