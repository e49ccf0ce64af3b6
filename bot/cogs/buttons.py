"""The handlers of the buttons under a list."""

import asyncio
import io
from collections.abc import Sequence

import discord
import msgspec
from msgspec.structs import replace

from playrec_db.errors import PlayrecError
from playrec_db.export.playlists import format_csv, format_links, format_m3u
from playrec_db.sources.services import MAX_PLAYER_TRACKS
from playrec_db.types import Track

from ..client import Cog
from ..components import build_feedback_menu, build_link_button, build_view
from ..embeds import COLOUR
from ..feedback import build_feedback, save_feedback
from ..interactions import ComponentInteraction, on_component
from ..lists import send_first_page, send_more
from ..markdown import count_utf16_units, format_count
from ..service import answer_request
from ..store.history import ExpiredError
from ..store.members import FeedbackType
from ..stored_request import StoredRequest

# Leaves room for a sentence in a message of 2,000 characters.
_MAX_INLINE_LINKS_LENGTH = 1_800


class Buttons(Cog):
    """Each handler receives the interaction and the arguments in its custom id."""

    @on_component("more")
    async def send_next_page(self, component: ComponentInteraction, request_id: int) -> None:
        """Send the next page of request `request_id`."""
        self.bot.check_admission(component)
        await send_more(self.bot, component, request_id)

    @on_component("instead")
    async def send_alternative(
        self, component: ComponentInteraction, request_id: int, index: int
    ) -> None:
        """Answer alternative `index` of request `request_id`, with the same options."""
        self.bot.check_admission(component)
        async with self.bot.serve_member(component) as member:
            stored, _ = await asyncio.to_thread(self.bot.store.history.get_request, request_id)
            original = StoredRequest.from_json(stored)
            if index >= len(original.alternatives):
                raise ExpiredError
            request = replace(original, text=original.alternatives[index])
            scoped_answer = await answer_request(self.bot, request, [member], component.server_id)
        await send_first_page(self.bot, component, member, request, scoped_answer)

    @on_component("play")
    async def send_player_links(self, component: ComponentInteraction, page_id: int) -> None:
        """Send player URLs for the list of `page_id`, which need a lookup or exceed a button's."""
        self.bot.check_admission(component)
        lines = []
        async with self.bot.limiter.reserve_queue_slot(component, private=True):
            tracks = await self._load_list_tracks(page_id)
            for start in range(0, len(tracks), MAX_PLAYER_TRACKS):
                batch = tracks[start : start + MAX_PLAYER_TRACKS]
                url = await self.bot.links.build_player_url(batch, _build_playlist_title(batch))
                label = (
                    "the list" if batch == tracks else f"songs {start + 1} to {start + len(batch)}"
                )
                lines.append(f"### [Play {label}]({url})\nOpens ListenBrainz's player.")
        # Three such links would be more than one message holds.
        for line in lines:
            await component.send_reply(
                embed=discord.Embed(colour=COLOUR, description=line), private=True
            )

    @on_component("save")
    async def save_playlist(self, component: ComponentInteraction, page_id: int) -> None:
        """Save the list of `page_id` to the operator's Spotify account."""
        self.bot.check_admission(component)
        if not (max_playlists := self.bot.settings.saved_playlists):
            raise PlayrecError("Saving has been turned off; Export gives you the songs.")
        async with self.bot.limiter.reserve_queue_slot(component, private=True):
            tracks = await self._load_list_tracks(page_id)
            # Spotify opens a playlist that is not public only for its owner and invitees.
            saved = await self.bot.links.save(
                "spotify",
                tracks,
                _build_playlist_title(tracks),
                public=True,
                max_playlists=max_playlists,
            )
        assert saved.url
        missing = f" Spotify lacks the other {len(saved.missing)}." if saved.missing else ""
        await component.send_reply(
            f"Saved {format_count(saved.count, 'song')}.{missing} I keep the latest "
            f"{format_count(max_playlists, 'playlist')}, "
            f"so add this one to your library: {saved.url}",
            view=build_view([build_link_button("Open in Spotify", saved.url)]),
            private=True,
        )

    @on_component("export")
    async def export_list(self, component: ComponentInteraction, page_id: int) -> None:
        """Send the list of `page_id` as links, CSV and M3U."""
        async with self.bot.limiter.reserve_queue_slot(component, private=True):
            tracks = await self._load_list_tracks(page_id)
        links = format_links(tracks).strip()
        texts = {"playrec.csv": format_csv(tracks), "playrec.m3u": format_m3u(tracks)}
        if not any(track.uri for track in tracks):
            content = "These songs have no Spotify ids; a playlist importer can read the CSV."
        elif count_utf16_units(links) < _MAX_INLINE_LINKS_LENGTH:
            content = f"Paste these into a playlist in Spotify's desktop app:\n```\n{links}\n```"
        else:
            content = "Paste the lines of links.txt into a playlist in Spotify's desktop app."
            texts["links.txt"] = links
        files = [discord.File(io.BytesIO(text.encode()), name) for name, text in texts.items()]
        await component.send_reply(content, files=files, private=True)

    @on_component(*FeedbackType)
    async def send_feedback_menu(self, component: ComponentInteraction, page_id: int) -> None:
        """Send a menu of the songs or artists on page `page_id`."""
        async with self.bot.limiter.reserve_queue_slot(component, private=True):
            tracks = await self._load_page_tracks(page_id)
        menu = build_feedback_menu(FeedbackType(component.action), page_id, tracks)
        await component.send_reply(view=menu, private=True)

    @on_component("pick")
    async def save_selection(
        self, component: ComponentInteraction, feedback_type: str, page_id: int
    ) -> None:
        """Store feedback of `feedback_type` for the selected tracks of page `page_id`."""
        async with self.bot.serve_member(component, private=True) as member:
            tracks = await self._load_page_tracks(page_id)
            selected_tracks = [tracks[int(index)] for index in component.values]
            feedback_items = [
                build_feedback(FeedbackType(feedback_type), song.artist, song.title)
                for song in selected_tracks
            ]
            confirmation = await save_feedback(self.bot.store, member, feedback_items)
        component.like_count = len(feedback_items) if feedback_type == FeedbackType.LIKE else 0
        await component.edit_message(content=confirmation, view=None)

    async def _load_page_tracks(self, page_id: int) -> list[Track]:
        page = await asyncio.to_thread(self.bot.store.history.get_page, page_id)
        return msgspec.convert(page.tracks, list[Track])

    async def _load_list_tracks(self, page_id: int) -> list[Track]:
        """Return the tracks of all pages of the list that `page_id` belongs to."""
        history = self.bot.store.history
        page = await asyncio.to_thread(history.get_page, page_id)
        _, tracks = await asyncio.to_thread(history.get_request, page.request_id)
        return msgspec.convert(tracks, list[Track])


def _build_playlist_title(tracks: Sequence[Track]) -> str:
    """Build a title from `tracks` alone, so that no typed text reaches another service."""
    first_artists = list(dict.fromkeys(track.artist for track in tracks))[:2]
    return f"{', '.join(first_artists)} and more"
