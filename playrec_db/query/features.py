"""The measured audio features of the tracks, by which ranges filter."""

import numpy as np

from playrec_db.storage.index import FloatArray, Index


def get_feature_values(index: Index, feature: str) -> FloatArray:
    """Return `feature` by track_no, in the unit of its ranges. An unknown value is NaN."""

    def load_values(index: Index) -> FloatArray:
        track_nos, known = index.fetch_columns("queries/serve/feature_values", feature=feature)
        values = np.full(len(index.array("track_ids")), np.nan)
        values[track_nos] = known
        return values

    return index.get_or_load((get_feature_values, feature), load_values)


def has_feature(index: Index, feature: str) -> bool:
    """Return whether any track of `index` has a measured value of `feature`."""
    return not np.isnan(get_feature_values(index, feature)).all()
