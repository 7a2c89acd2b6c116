"""Tell whoever listens to the ``sulearn`` logger how much of a long step is done."""

import logging


def log_share(step: str, share_done: float, level: int = logging.INFO) -> None:
    """Log a line whose record also has the share, from 0 to 1, as ``share_done``."""
    extra = {"share_done": float(share_done)}
    logging.getLogger("sulearn").log(level, "%s: %d%% done", step, 100 * share_done, extra=extra)
