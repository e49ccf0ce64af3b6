"""Blends of playlists, or of the members who opt in."""

import asyncio
import re
from contextlib import suppress

import discord
from discord import app_commands
from msgspec.structs import replace

from playrec_db.catalog import MAX_BLEND_SIDES
from playrec_db.errors import PlayrecError
from playrec_db.types import RequestKind

from .. import completion
from ..client import Cog, Context, hybrid_command
from ..components import Button, build_button, build_view
from ..embeds import build_heading, build_list_embeds
from ..interactions import ComponentInteraction, on_component
from ..lists import build_list_buttons, build_page, send_list
from ..options import FILE_DESCRIPTION, SeedOptions
from ..privacy import ScopedAnswer
from ..service import answer_request, build_stored_request, fetch_member_seeds
from ..store.history import ExpiredError
from ..store.members import Member
from ..stored_request import StoredRequest

# Also `@ann` typed without Discord's picker.
_MENTION = re.compile(r"<@[!&]?\d|(?<!\S)@\w")
_INVITATION = (
    "**Who wants to blend?** Press Join to add your likes and your linked listening. "
    "The list shows how alike you are. It may name songs that you like, never those you play."
)


class BlendCommands(Cog):
    """`blend`, and its Join and Leave buttons."""

    @hybrid_command(rest_is_raw=True)
    @app_commands.describe(
        playlists="Links, or words parted by semicolons. Leave it out to blend members",
        file=FILE_DESCRIPTION,
        other_file=FILE_DESCRIPTION,
    )
    @app_commands.autocomplete(mood=completion.complete_moods, without=completion.complete_artists)
    async def blend(
        self,
        ctx: Context,
        *,
        options: SeedOptions,
        playlists: str = "",
        file: discord.Attachment | None = None,
        other_file: discord.Attachment | None = None,
    ) -> None:
        """One list for several members or playlists, fair to each, and how alike they are"""
        if not _MENTION.search(playlists) and (playlists or ctx.message.attachments):
            await send_list(ctx, RequestKind.BLEND, playlists, options)
            return
        other_sides = ";".join(side for side in playlists.split(";") if not _MENTION.search(side))
        request_id = ctx.responder.origin.id
        async with self.bot.serve_member(ctx.responder) as member:
            request = await build_stored_request(
                ctx, RequestKind.BLEND, other_sides.strip("; "), options
            )
            await self._save_request(member, request_id, replace(request, is_member_blend=True))
        await ctx.responder.send_reply(
            _INVITATION, view=build_view(_build_join_buttons(request_id))
        )

    @on_component("join")
    async def join_blend(self, component: ComponentInteraction, request_id: int) -> None:
        """Add the member to blend `request_id`, and recompute its list."""
        self.bot.check_admission(component)
        await component.origin.response.defer()
        blends = self.bot.store.blends
        async with self.bot.serve_member(component) as member, self.bot.get_lock(request_id):
            request = await self._load_request(member, request_id)
            members = await asyncio.to_thread(blends.list_members, request_id)
            if any(other.member_id == member.member_id for other in members):
                raise PlayrecError("You are in this blend already.")
            if len(members) >= MAX_BLEND_SIDES:
                raise PlayrecError(f"A blend takes up to {MAX_BLEND_SIDES} members; start another.")
            # Raises for a member without seeds, before they are added.
            await fetch_member_seeds(self.bot, member)
            members.append(member)
            scoped_answer = await self._compute_blend(component, request, members)
            await asyncio.to_thread(blends.add_member, member, request_id)
            await self._update_invitation(
                component, member, request_id, request, members, scoped_answer
            )

    @on_component("leave")
    async def leave_blend(self, component: ComponentInteraction, request_id: int) -> None:
        """Remove the member from blend `request_id`, and recompute its list."""
        await component.origin.response.defer()
        blends = self.bot.store.blends
        async with self.bot.serve_member(component) as member, self.bot.get_lock(request_id):
            members = await asyncio.to_thread(blends.list_members, request_id)
            remaining = [other for other in members if other.member_id != member.member_id]
            # The message still names a member whose row has expired or been forgotten.
            is_named = f"<@{member.member_id}>" in getattr(component.origin.message, "content", "")
            if remaining == members and not is_named:
                raise PlayrecError("You are not in this blend.")
            await asyncio.to_thread(blends.remove_member, member.member_id, request_id)
            request = await self._load_request(member, request_id)
            scoped_answer = None
            # The old list is removed even if no new one can be computed.
            with suppress(PlayrecError):
                scoped_answer = await self._compute_blend(component, request, remaining)
            await self._update_invitation(
                component, member, request_id, request, remaining, scoped_answer
            )

    async def _save_request(self, member: Member, request_id: int, request: StoredRequest) -> None:
        empty_page = build_page(request_id, request_id, ())
        history = self.bot.store.history
        await asyncio.to_thread(history.add_request, member, request.to_json(), empty_page)

    async def _load_request(self, member: Member, request_id: int) -> StoredRequest:
        """Return the request of blend `request_id`.

        If it has expired, or its inviter has been deleted, store a default one for `member`.
        """
        try:
            stored, _ = await asyncio.to_thread(self.bot.store.history.get_request, request_id)
        except ExpiredError:
            request = StoredRequest(RequestKind.BLEND, "", is_member_blend=True)
            await self._save_request(member, request_id, request)
            return request
        return StoredRequest.from_json(stored)

    async def _compute_blend(
        self, component: ComponentInteraction, request: StoredRequest, members: list[Member]
    ) -> ScopedAnswer | None:
        """Answer `request` for `members`, or return None if there are fewer than two sides."""
        if len(members) < (1 if request.text or request.files else 2):
            return None
        return await answer_request(self.bot, request, members, component.server_id)

    async def _update_invitation(
        self,
        component: ComponentInteraction,
        acting_member: Member,
        request_id: int,
        request: StoredRequest,
        members: list[Member],
        scoped_answer: ScopedAnswer | None,
    ) -> None:
        """Edit the invitation to show `members` and `scoped_answer`, and store the new page."""
        page = build_page(
            request_id,
            component.origin.id,
            () if scoped_answer is None else scoped_answer.storable_tracks,
        )
        await asyncio.to_thread(self.bot.store.history.replace_pages, acting_member, page)
        names = ", ".join(f"<@{member.member_id}>" for member in members) or "nobody yet"
        await component.edit_message(
            content=f"{_INVITATION}\nJoined: {names}",
            embeds=[]
            if scoped_answer is None
            else build_list_embeds(
                build_heading(request), scoped_answer.public, acting_member.link_service
            ),
            view=build_view(
                *await build_list_buttons(self.bot, page), _build_join_buttons(request_id)
            ),
        )
        component.list_count += bool(page.tracks)


def _build_join_buttons(request_id: int) -> list[Button]:
    return [
        build_button("Join", "join", request_id, is_primary=True),
        build_button("Leave", "leave", request_id),
    ]
