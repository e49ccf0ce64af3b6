"""The hyperparameters of ALS."""

from pydantic import Field

from playrec_db.methods.settings import Count, Settings


class AlsSettings(Settings):
    """Beyond the upper bounds, training would exhaust memory or never end."""

    # The default of 0 selects 256, or 128 in a catalog so large that more would cost minutes.
    als_factors: int = Field(default=0, ge=1, le=2048)
    als_iterations: int = Field(default=4, ge=1, le=1000)
    # The weight of an observed entry relative to an unobserved one.
    als_confidence: float = Field(default=25.0, ge=0.001, le=10_000)
    # Strong, since a playlist carries little information about most tracks.
    als_regularization: float = Field(default=100.0, ge=0.001, le=1_000_000)
    # ALS is fitted on a uniform sample of this many playlists, and on the most frequent terms.
    als_playlists: Count = 300_000
    als_terms: Count = 150_000
