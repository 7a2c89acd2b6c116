"""Read the file in which a job stores one method's outcomes on a block of trials."""

import json
from pathlib import Path
from typing import Any


def read_fits(path: str | Path) -> dict[str, Any]:
    """Return the file's content, with ``outcomes`` keyed by a setting's name and a trial."""
    try:
        content = json.loads(Path(path).read_bytes())
        outcomes = {(row.pop("setting"), row.pop("trial")): row for row in content["outcomes"]}
        if not outcomes or not all(row["status"] for row in outcomes.values()):
            raise ValueError("It holds no outcome.")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is damaged. Delete it, and run again to refit it.") from error
    return {**content, "outcomes": outcomes}
