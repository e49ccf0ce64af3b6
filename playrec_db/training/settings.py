"""The settings of a training run. The defaults need no tuning."""

from collections.abc import Mapping
from typing import Any, Self

from playrec_db.methods.als.settings import AlsSettings
from playrec_db.methods.audio.settings import AudioSettings
from playrec_db.methods.best.settings import RankerSettings
from playrec_db.methods.settings import Count


class TrainSettings(AudioSettings, RankerSettings, AlsSettings):
    """The settings of the index and of every model, in one namespace."""

    # The maximum length of a posting list, which bounds the time of a request.
    playlists_per_term: Count = 1500

    @classmethod
    def from_values(cls, values: Mapping[str, float]) -> Self:
        """Return the defaults, overridden by `values`."""
        return cls.model_validate(dict(values))

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Read the settings in a stored `record`, ignoring unknown names and an automatic 0."""
        # An earlier catalog nests the audio settings.
        values = {**record, **record.get("audio", {})}
        return cls(**{name: values[name] for name in cls.model_fields if values.get(name)})
