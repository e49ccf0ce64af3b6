"""Renders lists and profiles as embeds."""

from collections.abc import Iterable, Sequence

import discord

from playrec_db.sources.services import build_song_url, get_listening_services
from playrec_db.types import Answer, Artist, Profile, RequestKind, Track

from .markdown import count_utf16_units, escape_markdown, escape_message, format_link
from .store.members import Member
from .stored_request import StoredRequest

COLOUR = discord.Colour(0x2A9D8F)
CHART_FILENAME = "profile.png"

# Discord's limits on a title, a description, and all the embeds of a message together.
_MAX_TITLE_LENGTH = 256
_MAX_DESCRIPTION_LENGTH = 4_096
_MAX_MESSAGE_LENGTH = 6_000
# Half of what a field holds, since escaping can double a text.
_MAX_NOTES_LENGTH = 512
# Discord drops ordinary spaces from the start of a line.
_INDENT = "\N{EM SPACE}" * 2
_MAX_UNMATCHED_SHOWN = 5
_DEFAULT_SERVICE = "spotify"
_HEADINGS = {
    RequestKind.RECOMMEND: "Recommended for",
    RequestKind.MOOD: "Songs for",
    RequestKind.SIMILAR: "Similar to",
    RequestKind.BLEND: "A blend of",
    RequestKind.PATH: "A path",
}


def build_heading(
    request: StoredRequest, member: Member | None = None, is_private: bool = False
) -> str:
    """Return the line above the title of `request`; name `member`'s service if `is_private`."""
    if not (member and request.is_personal):
        return _HEADINGS[request.kind]
    prefix = "New to you this week" if request.exclude_heard else "For you"
    service = get_listening_services().get(member.account_service or "")
    if not service:
        return f"{prefix}, from"
    return f"{prefix}, from your listening" + (f" on {service}" if is_private else "")


def build_list_embeds(
    heading: str, answer: Answer, service: str | None = None, first_rank: int = 1
) -> list[discord.Embed]:
    """Render `answer` under `heading` as one or two embeds.

    Song links open in `service`, and ranks start at `first_rank`.
    """
    title = _format_title(answer.understood)
    fields = _build_remark_fields(answer)
    # With one seed, the title already names it.
    footer = str(answer.seeds) if answer.seeds.given > 1 else ""
    prefix = [] if answer.likeness is None else [f"**{answer.likeness:.0%} alike**"]
    max_length = _MAX_MESSAGE_LENGTH - count_utf16_units(
        "\n".join([heading, title, *fields, *fields.values(), footer, *prefix])
    )
    songs = _format_song_lines(answer.tracks, service, first_rank, max_length) or [
        "No more songs fit this request."
    ]

    embeds = _build_embeds(heading, title, [*prefix, *songs])
    embeds[-1].set_footer(text=footer or None)
    for name, value in fields.items():
        embeds[-1].add_field(name=name, value=value, inline=False)
    return embeds


def build_artist_embeds(
    name: str, similar: Sequence[Artist], songs: Sequence[Track], service: str | None
) -> list[discord.Embed]:
    """Render the artists `similar` to `name`, each with a `service` link if it is in `songs`."""
    links = {song.artist: f" – {_format_song_link(song, service)}" for song in songs}
    lines = [
        f"`{rank:>2}` **{escape_markdown(artist.name, 40)}**{links.get(artist.name, '')}"
        for rank, artist in enumerate(similar, 1)
    ]
    return _build_embeds("Artists like", _format_title(name), lines or ["I know none."])


def _build_embeds(heading: str, title: str, lines: Iterable[str]) -> list[discord.Embed]:
    embeds = [discord.Embed(colour=COLOUR, description=text) for text in _pack_descriptions(lines)]
    embeds[0].set_author(name=heading).title = title
    return embeds


def _format_title(text: str) -> str:
    """Escape `text`, and truncate it further only if escaping exceeds the title limit."""
    escaped = escape_markdown(text, _MAX_TITLE_LENGTH)
    return (
        escaped
        if count_utf16_units(escaped) <= _MAX_TITLE_LENGTH
        else escape_markdown(text, _MAX_TITLE_LENGTH // 2)
    )


def _build_remark_fields(answer: Answer | Profile) -> dict[str, str]:
    names = ", ".join(escape_markdown(name, 60) for name in answer.unmatched[:_MAX_UNMATCHED_SHOWN])
    omitted_count = len(answer.unmatched) - _MAX_UNMATCHED_SHOWN
    remarks = {
        "Not found": f"{names} and {omitted_count:,} more" if omitted_count > 0 else names,
        "Note": escape_message(" ".join(answer.notes), _MAX_NOTES_LENGTH),
    }
    return {name: text for name, text in remarks.items() if text.strip()}


def _format_song_link(song: Track, service: str | None) -> str:
    return format_link(song.title, build_song_url(service or _DEFAULT_SERVICE, song), 70)


def _format_song_lines(
    tracks: Sequence[Track], service: str | None, first_rank: int, max_length: int
) -> list[str]:
    """Format `tracks` within `max_length`: shorten reasons, then drop them, then drop links."""
    ranked_tracks = list(enumerate(tracks, first_rank))
    linked_lines = [
        f"`{rank:>2}` {_format_song_link(track, service)} – {escape_markdown(track.artist, 40)}"
        for rank, track in ranked_tracks
    ]
    for length in (80, 50, 30):
        full_lines = [
            f"{line}\n{_INDENT}*{escape_markdown(track.reason, length)}*" if track.reason else line
            for line, track in zip(linked_lines, tracks, strict=True)
        ]
        if _fits_limits(full_lines, max_length):
            return full_lines
    if _fits_limits(linked_lines, max_length):
        return linked_lines
    return [
        f"`{rank:>2}` {escape_markdown(track.title, 40)} – {escape_markdown(track.artist, 25)}"
        for rank, track in ranked_tracks
    ]


def _fits_limits(lines: Sequence[str], max_length: int) -> bool:
    return count_utf16_units("\n".join(lines)) <= max_length and all(
        count_utf16_units(line) < _MAX_DESCRIPTION_LENGTH for line in lines
    )


def _pack_descriptions(lines: Iterable[str]) -> list[str]:
    texts: list[str] = []
    for line in lines:
        if (
            texts
            and count_utf16_units(texts[-1]) + count_utf16_units(line) < _MAX_DESCRIPTION_LENGTH
        ):
            texts[-1] += f"\n{line}"
        else:
            texts.append(line)
    return texts


def build_profile_embed(heading: str, profile: Profile) -> discord.Embed:
    """Render `profile` under `heading`. The caller attaches the chart."""
    embed = discord.Embed(colour=COLOUR, title=_format_title(profile.understood)).set_author(
        name=heading
    )
    if profile.playlist_type:
        embed.add_field(name="Type", value=escape_markdown(profile.playlist_type, 100))
    if artists := [
        f"{escape_markdown(artist, 40)} ({songs})" for artist, songs in profile.top_artists[:8]
    ]:
        embed.add_field(name="Top artists", value="\n".join(artists))
    if profile.features:
        embed.set_image(url=f"attachment://{CHART_FILENAME}")
    else:
        embed.description = "I have no audio features for these songs, so there is no chart."
    for name, value in _build_remark_fields(profile).items():
        embed.add_field(name=name, value=value, inline=False)
    return embed.set_footer(text=str(profile.seeds))


def format_name_list(names: Sequence[str]) -> str:
    """Return as many of `names` as fit in an embed field, one per line."""
    lines: list[str] = []
    for name in names[:15]:
        if count_utf16_units("\n".join([*lines, line := escape_markdown(name, 80)])) > 1_000:
            break
        lines.append(line)
    omitted_count = len(names) - len(lines)
    return "\n".join([*lines, f"and {omitted_count:,} more"] if omitted_count else lines) or "None"
