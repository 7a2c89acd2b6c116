"""Read the files that the options of ``fit`` and ``ask`` name."""

import argparse
from pathlib import Path

from sulearn.app.commands.arguments import pairs_options, read_options
from sulearn.app.labelling.encoding import fit_encoder
from sulearn.features.encoder import FrameEncoder
from sulearn.tabular.items import Items, read_items
from sulearn.tabular.known import Known, read_known


def load_items(arguments: argparse.Namespace) -> Items:
    return read_items(
        arguments.items,
        arguments.id,
        read_options(arguments),
        ignore=arguments.ignore,
        categorical=arguments.categorical,
        text=arguments.text,
        match_case=arguments.match_case,
    )


def load_known(arguments: argparse.Namespace, items: Items, pairs: Path | None) -> Known:
    """Read the groups and labels that were given, and ``pairs`` unless it is None."""
    return read_known(
        items.index,
        pairs=pairs,
        groups=arguments.groups,
        labels=arguments.labels,
        options=pairs_options(arguments),
        pair_columns=arguments.pair_columns,
        answer=arguments.answer,
        groups_sheet=arguments.groups_sheet,
        labels_sheet=arguments.labels_sheet,
    )


def build_encoder(arguments: argparse.Namespace, items: Items) -> FrameEncoder:
    return fit_encoder(items, arguments.text_model)
