"""Separates what only one member may see from what may be posted or stored."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from playrec_db.errors import PlayrecError
from playrec_db.types import Answer, Track

NOT_ERASED_MESSAGE = (
    "My database is busy, so a copy of what I deleted is still on my disk. "
    "I'll try to wipe it every minute until it is gone."
)


class LinkedAccountError(PlayrecError):
    """An error whose message may name a linked account or its songs."""

    public_message = (
        "I can't use your listening for that. Ask with a slash command, "
        "and I'll tell you why in private."
    )


@dataclass(frozen=True, slots=True)
class ScopedAnswer:
    """One list of tracks, in a version for each audience."""

    # For the member whose linked account was read.
    private: Answer
    # For a channel: it holds nothing from a linked account.
    public: Answer
    # For the store: they hold nothing that was fetched, from an account or from a link.
    storable_tracks: tuple[Track, ...]


def redact_answer(answer: Answer, understood: str, typed_phrases: Collection[str]) -> Answer:
    """Copy only the fields of `answer` that cannot name or count its seeds.

    `understood` replaces its title, and only `typed_phrases` are reported as unmatched.
    """
    return Answer(
        clear_reasons(answer.tracks),
        understood=understood,
        unmatched=tuple(name for name in answer.unmatched if name in typed_phrases),
        notes=answer.notes,
        likeness=answer.likeness,
    )


def clear_reasons(tracks: Sequence[Track]) -> tuple[Track, ...]:
    """Return `tracks` without their reasons, which name seeds."""
    return tuple(replace(track, reason="") for track in tracks)
