"""``sulearn predict``: label a table's items with a saved model."""

import argparse
import shlex
import warnings
from collections import Counter
from collections.abc import Iterator

import pandas as pd
from scipy.special import bdtrc

from sulearn.app.commands.arguments import read_options
from sulearn.features.familiarity import FALSE_ALARMS
from sulearn.tabular.model_file import load_model
from sulearn.tabular.spelling import count, some
from sulearn.tabular.writing.output import write_table
from sulearn.tabular.writing.replacing import UNFAMILIAR, check_output

# A model's own rate of false alarms is only estimated, and a long batch would show any excess.
_SHIFTED_SHARE, _SIGNIFICANCE = 1.5 * FALSE_ALARMS, 0.001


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
    flags: Counter = Counter()

    def blocks() -> Iterator[pd.DataFrame]:
        for block in model.predict_blocks(
            arguments.items, arguments.id, read_options(arguments), arguments.accept_changes
        ):
            counts.update(block["label"].value_counts().to_dict())
            flags.update(block[UNFAMILIAR].value_counts().to_dict() if model.familiarity else {})
            yield block

    write_table(blocks(), arguments.output)
    if not arguments.quiet:
        if set(model.classes) == {-1, 1}:
            sizes = f"{counts[1]:,} with label 1 and {counts[-1]:,} with label -1"
        else:
            sizes = some([f"{n:,} with label {name!r}" for name, n in counts.most_common()])
        print(f"Wrote {count(counts.total(), 'row')} to {arguments.output}: {sizes}.")
        found = f"Unfamiliar: {count(flags['yes'], 'item')} ({flags['yes'] / counts.total():.0%})."
        usual = f"Up to {FALSE_ALARMS:.0%} is usual for items like those that were fitted."
        print(f"{found} {usual}" if flags else "Fit again to learn which are unfamiliar.")
    if flags["yes"] and bdtrc(flags["yes"] - 1, flags.total(), _SHIFTED_SHARE) < _SIGNIFICANCE:
        files = ["OLD_ITEMS", str(arguments.items), "--id", model.id_column, "--pairs", "ANSWERS"]
        warnings.warn(
            f"{flags['yes']:,} of {flags.total():,} items are unlike any that the model learned "
            "from, so the batch has shifted, perhaps to new classes. To ask about them, add their "
            f"file to your last ask command, after the old items: sulearn ask {shlex.join(files)}",
            stacklevel=1,
        )
