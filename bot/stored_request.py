"""A member's request, in the form that is stored for the buttons under its list."""

from typing import Self

import msgspec

from playrec_db.types import Constraints, Context, Playlist, RequestKind

from .store.history import Json


class StoredRequest(msgspec.Struct, frozen=True):
    """Stored as JSON: a new field needs a default, and a renamed one its stored key as `name`.

    Links are stored as typed. Their tracks are fetched for each page, and never stored.
    """

    kind: RequestKind
    text: str
    # With None, the text may give the count.
    count: int | None = None
    method: str = "best"
    constraints: Constraints = msgspec.field(default_factory=Constraints, name="rules")
    files: tuple[Playlist, ...] = ()
    # Exclude every song that the member has played or been shown.
    exclude_heard: bool = msgspec.field(default=False, name="only_new")
    # A blend of the members who have pressed Join.
    is_member_blend: bool = msgspec.field(default=False, name="is_of_members")
    # The alternative interpretations of `text` that the first page offers.
    alternatives: tuple[str, ...] = ()
    # In a follow-up, the request as it now stands. `text` is then only the latest message.
    context: Context | None = None

    @property
    def is_personal(self) -> bool:
        """Whether the request has no seeds, so that the member's likes and listening are used."""
        if context := self.context:
            return context.method != "popular" and any(one.is_empty for one in context.subjects)
        has_seeds = self.text.strip() or self.files
        return self.kind is RequestKind.RECOMMEND and self.method != "popular" and not has_seeds

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        """Decode `stored`, ignoring unknown keys."""
        return msgspec.convert(stored, cls)

    def to_json(self) -> Json:
        """Encode the request under its stored keys."""
        stored: Json = msgspec.to_builtins(self)
        return stored
