"""Deterministic playlists and audio features, sampled from the library's scenes."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random
from statistics import fmean

from playrec_db.demo.library import AudioFeatures, Library, Scene, Song

PLAYLIST_COUNT = 1200
_OCCASION_SHARE = 0.3
# The maximum sampling weight of a neighbouring scene. The main scene has weight 1.
_NEIGHBOUR_WEIGHT = 0.15


def simulate_playlists(library: Library) -> Iterator[dict[str, object]]:
    """Yield a row per playlist entry sampled from `library`, with genres and audio features."""
    rng = Random(0)
    scenes_by_song: dict[Song, list[Scene]] = defaultdict(list)
    for scene in library.scenes.values():
        for song in scene.songs:
            scenes_by_song[song].append(scene)
    metadata = {song: _sample_metadata(scenes, rng) for song, scenes in scenes_by_song.items()}

    for playlist_id in range(PLAYLIST_COUNT):
        name, scene_weights = _sample_theme(library, rng)
        for song in _sample_songs(scene_weights, rng):
            entry = {"artist_name": song.artist, "track_name": song.title}
            yield {"playlist_id": playlist_id, "playlist_name": name, **entry, **metadata[song]}


def _sample_theme(library: Library, rng: Random) -> tuple[str, list[tuple[Scene, float]]]:
    """Return a playlist's title, and the weight of each scene of `library` in it."""
    if rng.random() < _OCCASION_SHARE:
        title, names = rng.choice(list(library.occasions.items()))
        scene_weights = [(library.scenes[name], rng.uniform(0.2, 1)) for name in names]
    else:
        scene = rng.choice(list(library.scenes.values()))
        title = rng.choice(scene.titles)
        neighbours = [
            (library.scenes[name], _NEIGHBOUR_WEIGHT * rng.random()) for name in scene.near
        ]
        scene_weights = [(scene, 1.0), *neighbours]
    return rng.choice([title, title, title.capitalize()]), scene_weights


def _sample_songs(scene_weights: list[tuple[Scene, float]], rng: Random) -> list[Song]:
    """Sample songs without replacement, by `scene_weights`, popularity and a favourite artist."""
    favourite = rng.choice(scene_weights[0][0].songs).artist
    weights: dict[Song, float] = defaultdict(float)
    for scene, weight in scene_weights:
        for rank, song in enumerate(scene.songs):
            weights[song] += weight / (rank + 6) * (4 if song.artist == favourite else 1)
    weighted_song_count = sum(weight * len(scene.songs) for scene, weight in scene_weights)
    length = round(weighted_song_count * rng.uniform(0.3, 0.9))
    return sorted(weights, key=lambda song: rng.expovariate(weights[song]))[:length]


def _sample_metadata(scenes: list[Scene], rng: Random) -> dict[str, object]:
    """Sample a song's metadata, with audio features distributed around the mean of `scenes`."""
    means = AudioFeatures(*map(fmean, zip(*(scene.audio for scene in scenes), strict=True)))

    def sample_near(mean: float) -> float:
        return round(rng.betavariate(0.2 + 50 * mean, 0.2 + 50 * (1 - mean)), 3)

    audio = {name: sample_near(mean) for name, mean in means._asdict().items() if name != "tempo"}
    return {
        "genres": ",".join(sorted({scene.genre for scene in scenes})),
        **audio,
        "tempo": round(rng.gauss(means.tempo, 9), 1),
        "loudness": round(-3 - 19 * (1 - audio["energy"]) ** 1.5 + rng.uniform(-1, 1), 1),
        "liveness": sample_near(0.15),
        "key": rng.randrange(12),
        "mode": int(rng.random() < 0.4 + 0.4 * audio["valence"]),
        "time_signature": 4,
        "duration_ms": rng.randrange(170_000, 280_000),
    }
