"""``sulearn predict``: label a table's items with a saved model."""

import argparse
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from sulearn.app.commands.arguments import read_options
from sulearn.tabular.model_file import load_model
from sulearn.tabular.output import write_table
from sulearn.tabular.replacing import check_output
from sulearn.tabular.spelling import count, some


def run(arguments: argparse.Namespace) -> None:
    """Write each item's id, label and probabilities, in the table's order."""
    inputs = [arguments.model, arguments.items]
    check_output(arguments.output, "labels", inputs, arguments.overwrite)
    model = load_model(arguments.model)
    if arguments.text_model:
        model.encoder.move_text_model(arguments.text_model)
    if arguments.image_model:
        model.encoder.move_image_model(arguments.image_model)
    counts: Counter = Counter()

    def blocks() -> Iterator[pd.DataFrame]:
        for block in model.predict_blocks(
            arguments.items, arguments.id, read_options(arguments), arguments.accept_changes
        ):
            counts.update(block["label"].value_counts().to_dict())
            yield block

    write_table(blocks(), arguments.output)
    if not arguments.quiet:
        if set(model.classes) == {-1, 1}:
            sizes = f"{counts[1]:,} with label 1 and {counts[-1]:,} with label -1"
        else:
            sizes = some([f"{n:,} with label {name!r}" for name, n in counts.most_common()])
        print(f"Wrote {count(counts.total(), 'row')} to {arguments.output}: {sizes}.")
