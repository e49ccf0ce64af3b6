"""Decides which playlists are versions of one another, and which version is current."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain, pairwise

# An edit keeps most of the shorter list, half of the longer, and nearly all of their order.
_MIN_SHARE_OF_SHORTER = 0.75
_MIN_SHARE_OF_LONGER = 0.5
_MIN_SHARE_IN_ORDER = 0.8
# With this share in common, a list is the same one even if it was sorted again.
_MIN_SHARE_IN_ANY_ORDER = 0.9
# A list that has another as its prefix is a version of it, if the prefix is too long to be
# chance: ten tracks, or three or more that are a quarter of the list.
_MIN_PREFIX_LENGTH = 3
_CERTAIN_PREFIX_LENGTH = 10
_MAX_GROWTH_FACTOR = 4
# Bounds the comparisons of each playlist, in a group of thousands with one name.
_MAX_CANDIDATES = 8
_MAX_POSTINGS = 100


@dataclass(frozen=True)
class Version:
    """One source's playlist. `is_certain` means that its group shares a Spotify playlist id."""

    version_key: int
    source_id: int
    track_ids: Sequence[int]
    name: str | None = None
    plain_name: str | None = None
    group_key: int = 0
    is_certain: bool = False
    modified_at: datetime | None = None
    last_added_at: datetime | None = None

    @cached_property
    def track_indexes(self) -> dict[int, int]:
        """The index of each distinct track."""
        return {track_id: index for index, track_id in enumerate(dict.fromkeys(self.track_ids))}

    @property
    def is_numbered(self) -> bool:
        return (self.name or "").strip() != (self.plain_name or "")

    def is_older_than(self, other: "Version") -> bool:
        """Return whether the dates prove that this version precedes `other`."""
        if not (self.modified_at and other.modified_at and self.modified_at < other.modified_at):
            return False
        # Removing the newest entries also moves the date of the last addition back. It cannot
        # account for an entry that `other` lacks.
        is_date_of_change = self.modified_at != self.last_added_at
        return is_date_of_change or not self.track_indexes.keys() <= other.track_indexes.keys()

    def get_similarity(self, earlier: "Version") -> float:
        """Return the share of tracks in common with `earlier`, or 0 if it may be another list."""
        shorter, longer = sorted((earlier.track_indexes, self.track_indexes), key=len)
        indexes = [longer[track_id] for track_id in shorter if track_id in longer]
        if len(indexes) < _MIN_SHARE_OF_SHORTER * len(shorter):
            return 0
        share = len(indexes) / len(longer)
        ordered_pairs = sum(first < second for first, second in pairwise(indexes))
        is_in_order = ordered_pairs >= _MIN_SHARE_IN_ORDER * (len(indexes) - 1)
        is_edit = share >= _MIN_SHARE_OF_LONGER and is_in_order
        has_grown = (
            (longer is self.track_indexes or self.is_older_than(earlier))
            and len(shorter) >= _MIN_PREFIX_LENGTH
            and indexes == list(range(len(shorter)))
            and (len(shorter) >= _CERTAIN_PREFIX_LENGTH or share * _MAX_GROWTH_FACTOR >= 1)
        )
        return share if is_edit or has_grown or share >= _MIN_SHARE_IN_ANY_ORDER else 0


@dataclass(frozen=True)
class VersionDecision:
    """Versions with one `first_key` are one playlist. `name`, if set, replaces the version's."""

    version_key: int
    first_key: int
    is_current: bool
    is_stale: bool
    name: str | None


@dataclass(eq=False)
class _Playlist:
    current: Version
    versions: dict[int, Version] = field(default_factory=dict)
    stale_keys: set[int] = field(default_factory=set)

    @property
    def first(self) -> Version:
        return next(iter(self.versions.values()))

    def get_similarity(self, version: Version) -> float:
        # Two playlists in one file are never versions of each other.
        if version.source_id in self.versions:
            return 0
        if version.is_certain:
            return 1
        if version.is_numbered and self.first.is_numbered and version.name != self.first.name:
            return 0  # With no plain "Party", "Party (1)" and "Party (2)" may be its parts.
        return version.get_similarity(self.current)

    def add_version(self, version: Version) -> None:
        self.versions[version.source_id] = version
        if version.is_older_than(self.current):
            self.stale_keys.add(version.version_key)
        else:
            self.current = version

    def get_decisions(self) -> Iterator[VersionDecision]:
        is_renamed = len({version.name for version in self.versions.values()}) > 1
        for version in self.versions.values():
            yield VersionDecision(
                version_key=version.version_key,
                first_key=self.first.version_key,
                is_current=version is self.current,
                is_stale=version.version_key in self.stale_keys,
                name=version.plain_name if is_renamed and not version.is_certain else None,
            )


def resolve_versions(group: Iterable[Version]) -> Iterator[VersionDecision]:
    """Partition `group`, the playlists of one name in load order, into versions of one another."""
    playlists: list[_Playlist] = []
    postings: dict[Hashable, list[int]] = defaultdict(list)
    for version in group:
        keys = _get_index_keys(version)
        recent_postings = (postings[key][-_MAX_POSTINGS:] for key in keys if key in postings)
        candidates = Counter(chain.from_iterable(recent_postings)).most_common(_MAX_CANDIDATES)
        indexes = {index for index, _ in candidates}.union(postings.get(keys[0], ())[-1:])
        similarities = {
            index: playlists[index].get_similarity(version) for index in sorted(indexes)
        }
        if any(similarities.values()):
            index = max(similarities, key=similarities.__getitem__)
            known_keys = set(_get_index_keys(playlists[index].current))
        else:
            index, known_keys = len(playlists), set()
            playlists.append(_Playlist(version))
        playlists[index].add_version(version)
        for key in keys:
            if key not in known_keys:
                postings[key].append(index)
    for playlist in playlists:
        yield from playlist.get_decisions()


def _get_index_keys(version: Version) -> list[Hashable]:
    """Return the keys under which other versions of `version` are found, its prefix first."""
    if version.is_certain:
        return [version.group_key]
    track_ids = list(version.track_indexes)
    return [tuple(track_ids[:_MIN_PREFIX_LENGTH]), *pairwise(track_ids), *track_ids]
