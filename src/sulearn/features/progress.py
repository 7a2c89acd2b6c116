"""Tell whoever listens to the ``sulearn`` logger how much of a long step is done."""

import logging


def log_share(step: str, share_done: float) -> None:
    """Log at level INFO, with the share from 0 to 1 as the record's ``share_done``."""
    logging.getLogger("sulearn").info(step, extra={"share_done": float(share_done)})
