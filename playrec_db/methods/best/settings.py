"""The hyperparameters of the ranker."""

from pydantic import Field

from playrec_db.methods.settings import Count, Settings


class RankerSettings(Settings):
    """The sizes of the ranker's training set and of its model."""

    # The maximum number of playlists that are held out to become training queries.
    practice_playlists: Count = 4500
    # The maximum number of boosting rounds.
    ranker_trees: int = Field(default=200, ge=1, le=10_000)
