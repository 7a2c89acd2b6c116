"""Read the files that the options of ``fit`` and ``ask`` name."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sulearn.app.commands.arguments import pairs_options, read_options
from sulearn.sorting.fitting.encoding import fit_encoder
from sulearn.tabular.columns.items import Items, read_items
from sulearn.tabular.known.collect import Known, read_known

if TYPE_CHECKING:
    from sulearn.features.encoder import FrameEncoder


def load_items(arguments: argparse.Namespace) -> Items:
    return read_items(
        arguments.items,
        arguments.id,
        read_options(arguments),
        ignore=arguments.ignore,
        categorical=arguments.categorical,
        text=arguments.text,
        match_case=arguments.match_case,
        image=arguments.image,
        display_only=arguments.display_only,
        more=arguments.more_items,
    )


def load_known(arguments: argparse.Namespace, items: Items, pairs: Sequence[Path]) -> Known:
    """Read the groups and labels that were given, and these files of pairs."""
    return read_known(
        items,
        pairs=pairs,
        groups=arguments.groups,
        labels=arguments.labels,
        options=pairs_options(arguments),
        pair_columns=arguments.pair_columns,
        answer=arguments.answer,
        groups_sheet=arguments.groups_sheet,
        labels_sheet=arguments.labels_sheet,
        skip_unknown=arguments.skip_unknown,
    )


def build_encoder(arguments: argparse.Namespace, items: Items) -> "FrameEncoder":
    return fit_encoder(items, arguments.text_model, arguments.image_model)
