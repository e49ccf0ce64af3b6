"""Buttons and menus. Their state is in their custom ids and the store, so it survives restarts."""

from collections.abc import Iterable, Sequence
from typing import Any

import discord
from discord import ui

from playrec_db.types import Track

from .markdown import truncate_line
from .store.members import FeedbackType

_NAMESPACE = "playrec"

Button = ui.Button[ui.View]


def parse_custom_id(custom_id: str) -> list[str]:
    """Return the action and arguments in `custom_id`, or [] if it is not in our namespace."""
    namespace, *parts = custom_id.split(":")
    return parts if namespace == _NAMESPACE else []


def build_view(*rows: Iterable[ui.Item[Any]]) -> ui.View:
    """Lay out `rows` of components. A row holds five buttons, and a phone shows about four."""
    view = ui.View(timeout=None)
    for row_index, row in enumerate(rows):
        for item in row:
            item.row = row_index
            view.add_item(item)
    # The cogs dispatch interactions themselves, and discord.py retains no stopped view.
    view.stop()
    return view


def build_button(label: str, *action: object, is_primary: bool = False) -> Button:
    """Build a button with `label`, whose custom id encodes `action` and its arguments."""
    style = discord.ButtonStyle.primary if is_primary else discord.ButtonStyle.secondary
    return ui.Button(
        label=truncate_line(label, 80), style=style, custom_id=_build_custom_id(*action)
    )


def build_link_button(label: str, url: str) -> Button:
    """Build a button with `label` that opens `url`."""
    return ui.Button(label=label, url=url)


def build_feedback_menu(
    feedback_type: FeedbackType, page_id: int, tracks: Sequence[Track]
) -> ui.View:
    """Build a menu for `feedback_type` on page `page_id`. Values are indexes into `tracks`."""
    is_block = feedback_type is FeedbackType.BLOCK
    names = [track.artist if is_block else str(track) for track in tracks]
    options = [
        discord.SelectOption(label=truncate_line(name, 100) or "?", value=str(names.index(name)))
        for name in dict.fromkeys(names)
    ]
    menu: ui.Select[ui.View] = ui.Select(
        custom_id=_build_custom_id("pick", feedback_type, page_id),
        placeholder=f"Choose {'artists' if is_block else 'songs'} to {feedback_type}",
        options=options,
        max_values=len(options),
    )
    return build_view([menu])


def _build_custom_id(*parts: object) -> str:
    return ":".join(map(str, [_NAMESPACE, *parts]))
