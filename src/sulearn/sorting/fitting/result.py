"""What a fit to a table gives."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sulearn.arrays import Indices, Matrix
from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.pair_likelihood.diagnosis.report import Diagnosis, Verdict
from sulearn.sorting.collection import Collection
from sulearn.sorting.fitting.people import Person
from sulearn.sorting.fitting.request import Request
from sulearn.supervision import Supervision
from sulearn.tabular.columns.items import Items
from sulearn.tabular.model import TableModel
from sulearn.tabular.model_file import save_model
from sulearn.tabular.writing.replacing import DOUBTS, check_output


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A model, its items' labels, and the checks on both.

    Attributes
    ----------
    model : TableModel
        What ``save`` writes. Its ``predict`` labels new items.
    diagnosis : Diagnosis
    people : list
        Each answerer's ``name``, ``n_answers`` and ``error_rate``; none while two are in dispute.
    warnings : list of str
    probabilities : array of shape (n_items, n_classes)
        By each item's pairs as well as its columns, but for an SU loss.
    chosen : array of shape (n_items,)
        The place of each item's label in ``classes``. A label that was given is kept.
    changes : list of dict, or None without ``like``
        As in ``--summary``: each has a ``kind``, and the ``old`` and ``new`` labels.
    """

    request: Request
    collection: Collection
    known: Supervision  # in which a positive example is a label
    classifier: PairLikelihoodClassifier  # which weighs the evidence, whatever the method
    diagnosis: Diagnosis
    model: TableModel
    probabilities: Matrix
    chosen: Indices
    people: list[Person]
    warnings: list[str]
    n_stale_checks: int
    changes: list[dict[str, Any]] | None = None

    @property
    def labels(self) -> pd.DataFrame:
        """A row for each item, with the columns of ``sulearn fit --output``."""
        table = self.model.labelled(pd.Series(self.collection.ids), self.probabilities)
        table["label"] = pd.Series(self.classes).array[self.chosen]
        if "confidence" in table:
            table["confidence"] = self.confidence
        return table if self.collection.index is None else table.set_axis(self.collection.index)

    @property
    def doubts(self) -> pd.DataFrame:
        """The given labels that are likelier wrong than right, as in ``--doubts``."""
        found, name = self.diagnosis.doubtful_labels, self.items.id_column
        rows = [(self.collection.ids[row], *rest) for row, *rest in found]
        return pd.DataFrame(rows, columns=["id" if name in DOUBTS else name, *DOUBTS])

    @property
    def verdict(self) -> Verdict:
        """One of "reliable", "useful", "rough", "unchecked" and "unusable"."""
        return self.diagnosis.verdict

    @property
    def accuracy(self) -> tuple[float, float] | None:
        """The 90% interval of the share of right labels, or None if no item is checked."""
        return (found.low, found.high) if (found := self.diagnosis.accuracy) else None

    def save(self, path: str | PathLike[str], overwrite: bool = False) -> None:
        """Write the model for ``sulearn predict``. Only ``overwrite`` replaces any other file."""
        check_output(Path(path), "model", overwrite=overwrite)
        save_model(self.model, Path(path))

    @property
    def items(self) -> Items:
        return self.collection.items

    @property
    def classes(self) -> list[Any]:
        return self.model.classes

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.chosen)), self.chosen]

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.chosen, minlength=len(self.classes))

    def __repr__(self) -> str:
        sorted_into = f"{len(self.chosen):,} items in {len(self.classes)} classes: {self.verdict}."
        accuracy = self.diagnosis.accuracy
        return f"{sorted_into}\nThe accuracy is {accuracy}." if accuracy else sorted_into
