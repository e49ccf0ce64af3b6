"""The description, size, attribution and license of each dataset that playrec can fetch."""

from collections.abc import Collection
from dataclasses import dataclass

from pydantic import NonNegativeFloat

from playrec_db.sources.environment import BaseUrl, EnvironmentSettings, Identity

LISTENBRAINZ_API_STEPS = ("genres", "spotify-ids")


class OpenDataSettings(EnvironmentSettings):
    """The URLs and request intervals of the open data hosts, read from the environment."""

    nowplaying_url: BaseUrl = "https://zenodo.org/records/2594557/files/spotify_playlists.zip"
    tidytuesday_url: BaseUrl = (
        "https://raw.githubusercontent.com/rfordatascience/tidytuesday/main"
        "/data/2020/2020-01-21/spotify_songs.csv"
    )
    listenbrainz_dumps_url: BaseUrl = "https://data.metabrainz.org/pub/musicbrainz/listenbrainz"
    reccobeats_url: BaseUrl = "https://api.reccobeats.com/v1"
    # Seconds between requests. ReccoBeats publishes no limit, and may block fast clients.
    reccobeats_interval: NonNegativeFloat = 0.5


@dataclass(frozen=True, slots=True)
class DatasetInfo:
    """The text that is shown before a dataset is fetched."""

    description: str
    size: str
    terms: str

    def __str__(self) -> str:
        return f"{self.description}\n  Size: {self.size}\n  Terms: {self.terms}"


DATASET_INFO = {
    "tidytuesday": DatasetInfo(
        "Spotify Songs, from TidyTuesday (2020-01-21), gathered by Kaylin Pavlik with the spotifyr "
        "package: playlists of six genres, with audio features.",
        "About 8 MB.",
        "The table states no licence of its own. Its data came from Spotify's API, and Spotify's "
        "developer terms restrict machine learning on its content.",
    ),
    "listenbrainz": DatasetInfo(
        "What the users of ListenBrainz, a project of the MetaBrainz Foundation, have just played: "
        "over a million listens a day. No listener's id and no raw file is kept.",
        "200 to 400 MB for each day, deleted once it is loaded.",
        "CC0. MetaBrainz asks commercial users for support: https://metabrainz.org/datasets",
    ),
    "nowplaying": DatasetInfo(
        "The Spotify Playlists Dataset, by Martin Pichl, Eva Zangerle and Günther Specht (2015): "
        "12.9 million entries of playlists with titles, by name only.",
        "A few hundred MB.",
        "Reported as CC BY 4.0, so credit its authors when you share it or results from it. Its "
        "own page has the last word: https://zenodo.org/records/2594557",
    ),
    "genres": DatasetInfo(
        "MusicBrainz's genres, years and ISRCs, from ListenBrainz's API.",
        "A few MB for every 1,000 songs, 100 songs a second.",
        "The genres are CC BY-NC-SA 3.0, for non-commercial use only. The rest is CC0.",
    ),
    "spotify-ids": DatasetInfo(
        "Spotify ids for MusicBrainz's recordings, from ListenBrainz's experimental API.",
        "Small replies, 50 songs a second.",
        "Free, with no key, and it may be withdrawn.",
    ),
    "features": DatasetInfo(
        "Audio features from ReccoBeats, which is sent Spotify ids and ISRCs.",
        "Small replies, 80 songs a second.",
        "Free, with no key. Its terms apply: https://reccobeats.com",
    ),
    "language": DatasetInfo(
        "The sentence model all-MiniLM-L6-v2, from Hugging Face, for requests in plain words.",
        "23 MB.",
        "Apache 2.0.",
    ),
}


def is_contact_missing(skipped_steps: Collection[str]) -> bool:
    """Return whether PLAYREC_CONTACT is unset though a step not in `skipped_steps` requires it."""
    return any(step not in skipped_steps for step in LISTENBRAINZ_API_STEPS) and (
        not Identity().contact
    )
