"""Reports the result of a load."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

from playrec_db.loading.reading import Batch
from playrec_db.storage.derivation.sessions import PlayCounts

# Totals that are printed only if nonzero.
_OPTIONAL_TOTALS = ("saved_albums", "sessions")
_MAX_LISTED_FILES = 3
_MAX_LISTED_COLUMNS = 20
_MAX_PREVIEWS = 10


@dataclass(repr=False)
class Summary:
    """The counts and diagnostics of one load. Its repr is the text that `playrec load` prints."""

    new_files: int = 0
    known_files: int = 0
    # Names of the files in directories and archives that hold no music data.
    ignored: list[str] = field(default_factory=list)
    # Why each bad file was skipped.
    skipped: list[str] = field(default_factory=list)
    # Names of files, by their encoding. UTF-8 is not listed.
    encodings: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unused_columns: list[str] = field(default_factory=list)
    # For each kind of file, the names of such files with their first rows as read.
    previews: dict[str, list[tuple[str, str]]] = field(default_factory=lambda: defaultdict(list))
    # Names of sources that were read again with other options or another reader version.
    reread: list[str] = field(default_factory=list)
    # Row counts of playlists, entries, tracks, artists, albums, tracks_with_features and so on.
    before: dict[str, int] = field(default_factory=dict)
    after: dict[str, int] = field(default_factory=dict)
    replaced_playlists: int = 0
    stale_playlists: int = 0
    listening: PlayCounts = field(default_factory=PlayCounts)
    # The field (None for a whole row), the reason, and the count.
    rejected: list[tuple[str | None, str, int]] = field(default_factory=list)
    removed_demo: bool = False
    retrained: bool = False
    changed: bool = False

    def __repr__(self) -> str:
        return "\n".join(self.format_lines())

    def add_file(self, file_name: str, batch: Batch) -> None:
        """Record how the new source `file_name` was read into `batch`."""
        self.unused_columns += batch.unused_columns
        self.previews[batch.kind].append((file_name, batch.first_row))
        if batch.encoding:
            self.encodings[batch.encoding].append(file_name)

    def format_lines(self) -> list[str]:
        """Return the summary as lines of text."""
        lines = [f"Skipped: {problem}" for problem in self.skipped]
        if self.ignored:
            files = _format_count(len(self.ignored), "file")
            lines.append(
                f"Passed over {files} with nothing that playrec reads (load one alone to see why): "
                f"{_format_names(self.ignored)}"
            )
        if not self.changed:
            return [
                *lines,
                *self._format_stale_playlists(),
                "Nothing new: the catalog already has all of this.",
            ]
        return [
            *lines,
            *self._format_additions(),
            *self._format_stale_playlists(),
            *self._format_omissions(),
        ]

    def _format_additions(self) -> Iterator[str]:
        if self.removed_demo:
            yield "Removed the demo's library, to make way for real music."
        known = f" ({self.known_files:,} loaded before)" if self.known_files else ""
        yield f"Loaded {_format_count(self.new_files + self.known_files, 'file')}{known}."
        yield from self._format_previews()
        yield f"  {'':<22}{'added':>12}{'in all':>12}"
        for name, total in self.after.items():
            if total or name not in _OPTIONAL_TOTALS:
                yield f"  {name.replace('_', ' '):<22}{total - self.before[name]:>12,}{total:>12,}"
        if self.listening.plays:
            yield _format_play_counts(self.listening)
        for encoding, names in self.encodings.items():
            yield f"Read as {encoding} (--encoding sets another): {_format_names(names)}"
        if self.reread:
            yield f"Replaced the earlier reading of {_format_names(self.reread)}."
        if self.replaced_playlists:
            playlists = _format_count(self.replaced_playlists, "playlist")
            yield f"Replaced {playlists} with a newer export."

    def _format_previews(self) -> Iterator[str]:
        """Yield the kind and first row of each file; of many files, the first of each kind."""
        is_short = sum(map(len, self.previews.values())) <= _MAX_PREVIEWS
        for kind, files in self.previews.items():
            for file_name, first_row in files if is_short else files[:1]:
                others = "" if is_short or len(files) == 1 else f" and {len(files) - 1:,} more"
                yield f"  {file_name}{others}: {kind}"
                if first_row:
                    yield f"    first row: {first_row}"

    def _format_stale_playlists(self) -> Iterator[str]:
        if self.stale_playlists:
            yield f"Kept the newer export of {_format_count(self.stale_playlists, 'playlist')}."

    def _format_omissions(self) -> Iterator[str]:
        if self.unused_columns:
            names = _format_names(dict.fromkeys(self.unused_columns), _MAX_LISTED_COLUMNS)
            yield f"Columns not used (--map gives one a field): {names}"
        if self.rejected:
            yield "Left out (see `playrec sources rejected`):"
        for name, reason, count in self.rejected:
            yield f"  {_format_count(count, f'{name} value' if name else 'row')}: {reason}"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_names(names: Collection[str], max_count: int = _MAX_LISTED_FILES) -> str:
    return ", ".join(islice(names, max_count)) + (", ..." if len(names) > max_count else "")


def _format_play_counts(counts: PlayCounts) -> str:
    """Return a sentence that gives the sessions and the skipped plays in `counts`."""
    unused_count = counts.plays - counts.loaded_before - counts.entries
    reasons = {"loaded before": counts.loaded_before, "repeated or on their own": unused_count}
    skipped = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
    message = (
        f"Made {_format_count(counts.sessions, 'session')} of {_format_count(counts.plays, 'play')}"
    )
    return f"{message}, leaving out {skipped}." if skipped else f"{message}."
