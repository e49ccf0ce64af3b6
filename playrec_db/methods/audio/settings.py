"""The hyperparameters of the models that are trained on audio features."""

from typing import Self

from pydantic import Field, model_validator

from playrec_db.errors import PlayrecError
from playrec_db.methods.settings import Count, Settings


class AudioSettings(Settings):
    """Beyond the upper bounds, training would exhaust memory or never end."""

    # Missing features are estimated for this many of the most popular tracks.
    estimated_tracks: Count = 1_000_000
    # k for `clusters`, chosen from the elbow curve.
    track_clusters: int = Field(default=8, ge=1, le=5000)
    # k for `song-seed`.
    playlist_clusters: int = Field(default=100, ge=1, le=5000)
    # k for the playlist types.
    playlist_types: int = Field(default=4, ge=1, le=5000)
    # k-means is fitted on at most this many points, and then assigns all points.
    kmeans_points: Count = 20_000
    # The candidates of `content` are this many of the most popular tracks.
    content_tracks: Count = 10_000
    # MinMax clusters the tracks of this many random playlists, `minmax_rounds` times.
    minmax_playlists: Count = 1000
    minmax_rounds: int = Field(default=10, ge=1, le=1000)
    # The range from which each round samples its k.
    minmax_least_k: int = Field(default=4, ge=1, le=1000)
    minmax_greatest_k: int = Field(default=10, ge=1, le=1000)
    forest_trees: int = Field(default=50, ge=1, le=5000)
    forest_depth: Count = 20
    # The random forest is fitted on at most this many playlist entries.
    forest_songs: Count = 10_000

    @model_validator(mode="after")
    def _check_k_range(self) -> Self:
        if self.minmax_least_k > self.minmax_greatest_k:
            raise PlayrecError(
                f"minmax_least_k must be at most minmax_greatest_k ({self.minmax_greatest_k}), "
                f"got {self.minmax_least_k}."
            )
        return self
