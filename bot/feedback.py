"""Builds and saves a member's likes, dislikes and blocks, for buttons and commands."""

import asyncio
from collections.abc import Sequence

from playrec_db.types import TrackRef

from .markdown import escape_markdown
from .store import Store
from .store.members import Feedback, FeedbackType, Member

_CONFIRMATIONS = {
    FeedbackType.LIKE: "Liked {}. Your lists will lean that way.",
    FeedbackType.DISLIKE: "Disliked {}. You'll get less like that.",
    FeedbackType.BLOCK: "Blocked {} from your lists.",
}


def build_track_ref(artist: str, title: str) -> TrackRef:
    """Return a reference to `title` by `artist`. With no artist, `title` is the track's URI."""
    return TrackRef(title=title, artists=(artist,)) if artist else TrackRef.parse(title)


def get_rated_song(feedback: Feedback) -> TrackRef:
    """Return the song that `feedback` likes or dislikes."""
    return build_track_ref(feedback.artist, feedback.name.removeprefix(f"{feedback.artist} - "))


def build_feedback(feedback_type: FeedbackType, artist: str, title: str = "") -> Feedback:
    """Build feedback of `feedback_type` on `title` by `artist`, or on `artist` for a block."""
    name = (
        artist if feedback_type is FeedbackType.BLOCK else " - ".join(filter(None, [artist, title]))
    )
    return Feedback(feedback_type, name.casefold(), name, artist)


async def save_feedback(store: Store, member: Member, feedback_items: Sequence[Feedback]) -> str:
    """Store `feedback_items`, all of one type, for `member`; return the confirmation message."""
    await asyncio.to_thread(store.feedback.add_feedback, member, feedback_items)
    names = escape_markdown(", ".join(feedback.name for feedback in feedback_items), 800)
    return (
        _CONFIRMATIONS[feedback_items[0].feedback_type].format(f"**{names}**")
        + " `/undo` takes it back."
    )
