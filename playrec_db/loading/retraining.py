"""Retrains a draft whose models a change or a migration has dropped."""

from collections.abc import Callable

from playrec_db.errors import PlayrecError
from playrec_db.storage.writer import Draft

StepCallback = Callable[[str], object]


def retrain_if_needed(draft: Draft, on_step: StepCallback = lambda _: None) -> bool:
    """Train `draft` with its previous settings if it has lost its models; return whether it had.

    `on_step` is called with the description of each training step.
    """
    if not draft.needs_retraining:
        return False
    if not draft.connection.execute("select 1 from playlists limit 1").fetchall():
        raise PlayrecError(
            f"That would leave {draft.path} with no playlists to answer from, so nothing was "
            "changed: load others first, or delete the file."
        )
    # Imported here, since most loads do not need the training libraries.
    from playrec_db.training.pipeline import train_models
    from playrec_db.training.settings import TrainSettings

    train_models(
        draft.connection, TrainSettings.from_record(draft.train_settings), on_progress=on_step
    )
    return True
