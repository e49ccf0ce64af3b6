"""User-facing notes about the playlist rows that were omitted."""

from collections import Counter
from collections.abc import Iterable


def build_skip_notes(kinds: Iterable[str]) -> tuple[str, ...]:
    """Build notes such as "2 episodes were skipped" from `kinds`, which has one entry per row."""
    return tuple(
        f"1 {kind} was skipped." if count == 1 else f"{count} {kind}s were skipped."
        for kind, count in Counter(kinds).items()
    )


def build_truncation_notes(read_count: int, total_count: int) -> tuple[str, ...]:
    """Build a note if `read_count` is less than `total_count`."""
    return (
        (f"Only the first {read_count:,} of {total_count:,} tracks were read.",)
        if total_count > read_count
        else ()
    )
