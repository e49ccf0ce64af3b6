"""The help text of each command, with examples that the current catalog can answer."""

import asyncio
import threading
from collections.abc import Callable, Sized
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from playrec_db.catalog import Catalog
from playrec_db.errors import PlayrecError
from playrec_db.types import Answer


@dataclass(frozen=True, slots=True)
class Topic:
    """The help text of one command."""

    # A few words for the overview, which a phone shows on one line with the example.
    summary: str
    details: str
    # An example is omitted if the catalog has no value for one of its {placeholders}.
    examples: tuple[str, ...]


SECTIONS = {
    "Lists": {
        "recommend": Topic(
            "anything",
            "Give me songs, artists, a wish in your own words, a link to a music service, or an "
            "exported playlist as a file. With nothing, I follow your linked listening and your "
            "likes. You can also just mention me and say what you want, such as a genre, a "
            "decade, or a range of length or tempo.",
            (
                "recommend {artist}",
                "recommend {theme}",
                "recommend {song}; {other_song}",
                "recommend {style}",
                "recommend {range}",
            ),
        ),
        "mood": Topic(
            "fresh each day",
            "Name a mood in your own words, or features to raise, with - before any to lower. "
            "Each member gets their own list each day.",
            ("mood {mood}", "mood {features}"),
        ),
        "similar": Topic("one song", "Name one song, or give its link.", ("similar {song}",)),
        "blend": Topic(
            "one list for friends",
            "With nothing, or with mentions, I post a Join button. Only those who press it are "
            "blended, each with an equal share, and the list says how alike they are. You can also "
            "blend links, files, or songs and words with a semicolon between the sides.",
            ("blend", "blend {sides}"),
        ),
        "path": Topic(
            "step by step",
            "Name two songs with a semicolon between them, and I walk from the first to the second "
            "in even steps.",
            ("path {ends}",),
        ),
        "artists": Topic(
            "similar artists",
            "Name an artist, and I list those most like them, each with a song to start on.",
            ("artists {known_artist}",),
        ),
        "search": Topic(
            "find a song",
            "Give words of a title or an artist, to see which songs I know.",
            ("search {title}",),
        ),
        "profile": Topic(
            "its sound",
            "Give a link, a file or some songs. With nothing, I describe your linked listening and "
            "your likes.",
            ("profile {song}", "profile {song}; {other_song}"),
        ),
    },
    "Yours": {
        "link": Topic(
            "your plays",
            "Give your user name on Last.fm or ListenBrainz, once. Then recommend, profile and "
            "blend with nothing after them, and discover, follow what you play. I keep the name, "
            "read your plays afresh each time, and show neither to anyone else.",
            ("link listenbrainz NAME", "link lastfm NAME"),
        ),
        "unlink": Topic("", "I stop reading your listening, and erase the name.", ("unlink",)),
        "discover": Topic(
            "new to you, each week",
            "Songs that you have neither played nor been shown, chosen from your linked listening "
            "and your likes. The list stays the same until Monday.",
            ("discover",),
        ),
        "service": Topic(
            "where links open",
            "Choose whether your songs open in Spotify, YouTube Music, Apple Music or Deezer.",
            ("service", "service youtube"),
        ),
        "like": Topic(
            "or dislike",
            "Your lists lean a little towards what you like. A song that I lack counts through its "
            "artist; write it as Artist - Title. Numbers, as in like 3, name songs of your latest "
            "list or of the one that you reply to.",
            ("like {song}",),
        ),
        "dislike": Topic(
            "",
            "The song never appears for you, and its artist appears less.",
            ("dislike {other_song}",),
        ),
        "block": Topic(
            "never again",
            "No song that credits the artist appears for you. Commas part several.",
            ("block {other_artist}",),
        ),
        "undo": Topic(
            "take the last one back",
            "Takes back your latest like, dislike or block, or the one that you name.",
            ("undo",),
        ),
        "memory": Topic(
            "what I keep about you",
            "Shows all that I keep about you. As a slash command, it shows it to you alone.",
            ("memory",),
        ),
        "forget": Topic("erase all of it", "Erases everything about you, at once.", ("forget",)),
    },
    "For admins": {
        "settings": Topic(
            "channels, weekly list",
            "These need the Manage Server permission. A weekly list is posted at once, and then "
            "every Monday; words after the channel say what it should be.",
            (
                "settings",
                "settings prefix ?",
                "settings channels #music",
                "settings weekly #music",
                "settings clean on",
                "settings block {other_artist}",
                "settings unblock {other_artist}",
            ),
        ),
        "stats": Topic(
            "use and speed",
            "How this server has used me, and the artists that several members ask for and I lack.",
            ("stats",),
        ),
        "help": Topic("", "Name a command to hear more about it.", ("help blend", "help options")),
    },
}
OPTIONS = Topic(
    "",
    "Options go anywhere after recommend, mood, similar, blend or path. Adventure runs from -1, "
    "familiar, to 1. Without, genre and mood run on to the next option or semicolon.",
    (
        "recommend {artist} count:15",
        "recommend {artist} adventure:0.5 per_artist:1",
        "recommend {artist} without:{other_artist}",
        "recommend {artist} mood:{mood}",
        "recommend {artist} genre:{genre}",
        "recommend {artist} years:{years}",
        "recommend {artist} clean:{clean}",
        "recommend {artist} method:item-knn",
    ),
)
REPLIES = Topic(
    "",
    "Reply to any of my lists, or mention me within ten minutes of your own, and I change that "
    "list. The title shows the request as it now stands, and a new subject starts afresh. Reply "
    "to a friend's link with a mention and “more like this” to get songs like it.",
    (
        "more",
        "more like #3",
        "not #4",
        "why #2?",
        "no {artist}",
        "add some {other_artist}",
        "{faster}",
        "{newer}",
    ),
)
TOPICS = {name: topic for topics in SECTIONS.values() for name, topic in topics.items()} | {
    "options": OPTIONS,
    "replies": REPLIES,
}


# These would end an example's code span, or be read as another seed or an option.
_RESERVED_CHARACTERS = frozenset("`;:")
_MAX_SONG_LENGTH = 50
_GENRES = ("rock", "pop", "rap")
_DECADES = ("90s", "2010s", "2020s")

_examples_by_index: WeakKeyDictionary[object, dict[str, list[str]]] = WeakKeyDictionary()
_examples_lock = threading.Lock()


async def get_examples(catalog: Catalog) -> dict[str, list[str]]:
    """Return the examples for `catalog` by topic. They are cached, and bypass the worker pool."""
    return await asyncio.to_thread(_get_or_build_examples, catalog)


def _get_or_build_examples(catalog: Catalog) -> dict[str, list[str]]:
    # Not the index's own cache, whose lock would block requests while the examples are built.
    index = catalog.index
    with _examples_lock:
        if index not in _examples_by_index:
            _examples_by_index[index] = _build_examples(catalog)
        return _examples_by_index[index]


def _build_examples(catalog: Catalog) -> dict[str, list[str]]:
    values = _choose_placeholder_values(catalog)
    examples: dict[str, list[str]] = {name: [] for name in TOPICS}
    for name, topic in TOPICS.items():
        for example in topic.examples:
            with suppress(KeyError):
                examples[name].append(example.format_map(values))
    return examples


def _choose_placeholder_values(catalog: Catalog) -> dict[str, str]:
    popular = catalog.recommend(method="popular", per_artist=1, n=25).tracks
    songs = [
        song
        for song in popular
        if song.artist
        and len(str(song)) <= _MAX_SONG_LENGTH
        and _RESERVED_CHARACTERS.isdisjoint(str(song))
    ]
    if len(songs) < 2:
        return {}
    # The two shortest of the top ten, so that a phone shows each on one line.
    song, other = sorted(songs[:10], key=lambda track: len(str(track)))[:2]
    values = {
        "song": str(song),
        "title": song.title,
        "artist": song.artist,
        "other_song": str(other),
        "other_artist": other.artist,
    }

    first = catalog.recommend(song.artist)

    def set_closest(placeholder: str, query: Callable[[str], Answer], *texts: str) -> None:
        """Choose the filter of `texts` that keeps most of the artist's own list."""
        overlaps = {}
        for text in texts:
            with suppress(PlayrecError):
                if answer := query(text):
                    overlaps[text] = len({*map(str, answer)} & {*map(str, first)})
        if overlaps:
            values[placeholder] = max(overlaps, key=overlaps.__getitem__)

    def recommend_for_theme(text: str) -> Sized:
        answer = catalog.recommend(text)
        # The words may also be the title of a song.
        return () if answer.seeds.by_name else answer.tracks

    def recommend_within_range(text: str) -> Sized:
        answer = catalog.recommend(text)
        # A note says that the range was not applied, or that few songs lie in it.
        return () if answer.notes else answer.tracks

    def set_first_answerable(placeholder: str, query: Callable[[str], Sized], *texts: str) -> None:
        for text in texts:
            with suppress(PlayrecError):
                if len(query(text)):
                    values[placeholder] = text
                    return

    set_first_answerable("theme", recommend_for_theme, "rainy sunday", "road trip")
    set_first_answerable("style", lambda text: catalog.recommend(text).tracks, "grunge", "rock")
    for follow_up in ("faster", "newer"):
        set_first_answerable(
            follow_up, lambda text: catalog.recommend(text, previous=first).tracks, follow_up
        )
    set_first_answerable("range", recommend_within_range, "pop under 3 minutes", "rock at 140 bpm")
    set_first_answerable("mood", lambda text: catalog.mood(text).tracks, "party")
    set_first_answerable(
        "features", lambda text: catalog.mood(text).tracks, "danceability -acousticness"
    )
    set_first_answerable(
        "sides", lambda text: catalog.blend(text).tracks, f"{song.artist}; {other.artist}"
    )
    set_first_answerable("ends", lambda text: catalog.path(text).tracks, f"{song}; {other}")
    if len(catalog.recommend(song.artist, clean=True)) == len(first):
        values["clean"] = "yes"
    set_first_answerable("known_artist", catalog.artists, song.artist)
    set_closest("genre", lambda text: catalog.recommend(song.artist, genre=text), *_GENRES)
    set_closest("years", lambda text: catalog.recommend(song.artist, years=text), *_DECADES)
    return values
