"""Gather a fit's classes, map and checks, and write them as one offline page."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from sulearn.app.fit_page.item_map import choose_items, lay_out, place_names, weigh
from sulearn.app.fit_page.records import Records
from sulearn.arrays import Indices, Matrix, Vector
from sulearn.sorting.fitting.result import Fit
from sulearn.sorting.fitting.verdict import (
    HEADLINES,
    next_question,
    next_steps,
    percent,
    reasons,
    span,
)
from sulearn.supervision import KINDS
from sulearn.tabular.spelling import count
from sulearn.tabular.writing.output import open_output

_N_TYPICAL, _N_TYPICAL_PICTURES, _N_LISTED = 3, 6, 10
# Okabe and Ito's colours, which most colour-blind people can tell apart, then four of Paul Tol's.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#777777"),
)


@dataclass(frozen=True)
class _Class:
    label: Any
    name: str
    colour: str
    share: float
    n_items: int
    usual: list[str]
    typical: Indices


def write_fit_page(fit: Fit, warnings: list[str], ask_command: str, path: Path) -> None:
    """Write the page, which needs no other file, no script and no network."""
    records, importances = Records(fit), fit.diagnosis.importances
    classes, confidence = fit.chosen, fit.confidence
    mapped = choose_items(classes, np.random.default_rng(0))
    # Without signal the importances are noise, and would draw classes that aren't there.
    signal = fit.diagnosis.verdict != "unusable"
    weights = importances if signal else dict.fromkeys(importances, 1.0)
    encoder = fit.model.encoder
    points = weigh(encoder.encode(fit.items.frame.iloc[mapped]), encoder.feature_columns_, weights)
    places = lay_out(points, fit.probabilities[mapped] if signal else None)

    described, n_typical = [], _N_TYPICAL_PICTURES if records.are_pictures else _N_TYPICAL
    for k, name in enumerate(fit.classes):
        members, drawn = np.flatnonzero(classes == k), classes[mapped] == k
        central = _most_typical(points[drawn], confidence[mapped[drawn]])[:n_typical]
        described.append(
            _Class(
                label=name,
                name=name if isinstance(name, str) else f"Class {name}",
                colour=_COLOURS[k]
                if k < len(_COLOURS)
                else f"hsl({k * 137 % 360} 75% {30 + k % 3 * 12}%)",
                share=len(members) / len(classes),
                n_items=len(members),
                usual=records.usual(members),
                typical=mapped[drawn][central],
            )
        )

    environment = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"percent": percent, "counted": count, "span": span}
    page = environment.get_template("page.html.j2").render(
        fit=fit,
        signal=signal,
        warnings=warnings,
        version=version("sulearn"),
        learned_from={
            noun: n for kind, noun in KINDS.items() if (n := len(getattr(fit.known, kind)))
        },
        headline=HEADLINES[fit.diagnosis.verdict],
        reasons=reasons(fit),
        question=next_question(fit, ask_command),
        steps=next_steps(fit, ask_command),
        records=records,
        classes=described,
        class_of=classes,
        confidence=confidence,
        dots=list(zip(mapped, places, strict=True)),
        map_names=place_names(places, classes[mapped], [kind.name for kind in described]),
        least_certain=np.argsort(confidence, kind="stable")[:_N_LISTED],
        n_listed=_N_LISTED,
    )
    with open_output(path) as file:
        file.write(page.encode(errors="replace"))


def _most_typical(points: Matrix, confidence: Vector) -> Indices:
    """Order a class's members: the surer half first, and those from its centre outwards."""
    if not len(points):
        return np.empty(0, dtype=int)
    distances = np.linalg.norm(points - points.mean(axis=0), axis=1)
    return np.lexsort((distances, confidence < np.median(confidence)))
