"""The options of a list: fields of a slash command, or `count:5` anywhere in a typed one."""

import re
from dataclasses import replace
from typing import Any, Self

from discord.ext import commands

from playrec_db.catalog import parse_years
from playrec_db.types import Constraints

# As many as a Discord menu holds.
MAX_COUNT = 25
FILE_DESCRIPTION = "An exported playlist or listening history"

# These values extend to the next option, link or line. The others are one word.
_MULTIWORD_OPTIONS = ("mood", "genre", "without")
_LINK = r"<?(?:https?://|spotify:|[\w-]++(?:\.[\w-]++)++/)"
_QUOTED = r'["“](.*?)["”]'
_PHRASE = re.compile(rf"{_QUOTED}|(.*?(?= {_LINK}|;|\n|$))")
_WORD = re.compile(rf"{_QUOTED}|(\d{{4}} *+(?:[-–]|to) *+\d{{4}}|[^\s;]*)")


class Options(commands.FlagConverter):
    """The options of every list. As a command's first keyword, it passes the rest to the second."""

    # None unless given. Declared optional, discord.py would not say what is wrong with a value.
    count: commands.Range[int, 1, MAX_COUNT] = commands.flag(
        default=None, aliases=["n"], description=f"How many songs, from 1 to {MAX_COUNT}"
    )
    adventure: commands.Range[float, -1.0, 1.0] = commands.flag(
        default=0.0, description="From -1, familiar, to 1, adventurous"
    )
    without: str = commands.flag(default="", description="Artists to leave out, parted by commas")
    clean: bool = commands.flag(default=False, description="No explicit songs: yes or no")
    genre: str = commands.flag(default="", description="Only this genre")
    years: str = commands.flag(default="", description="Only these years: 1994, 1990-1999 or 90s")
    per_artist: commands.Range[int, 1, MAX_COUNT] = commands.flag(
        default=2, description=f"Most songs by one artist, from 1 to {MAX_COUNT}"
    )

    def build_constraints(self) -> Constraints:
        """Return the options as the catalog's Constraints."""
        return Constraints(
            per_artist=self.per_artist,
            adventure=self.adventure,
            exclude_artists=(self.without,) if self.without else (),
            clean=self.clean,
            genre=self.genre or None,
            years=parse_years(self.years) if self.years else None,
        )

    @classmethod
    async def convert(cls, ctx: commands.Context[Any], argument: str) -> Self:
        assert ctx.command
        _, text_parameter, *_ = ctx.command.clean_params
        ctx.kwargs[text_parameter] = cls.split_options(argument)[0]
        return await super().convert(ctx, argument)

    @classmethod
    def parse_flags(cls, argument: str, *, ignore_extra: bool = True) -> dict[str, list[str]]:
        # discord.py's own parser would find `count:` in "Discount: Live", and wants options last.
        return {name: [value] for name, value in cls.split_options(argument)[1].items()}

    @classmethod
    def split_options(cls, text: str) -> tuple[str, dict[str, str]]:
        """Return `text` without its options, and their values by name."""
        names = {
            spelling: name
            for name, flag in cls.get_flags().items()
            for spelling in (name, *flag.aliases)
        }
        # "In the Mood: Live" is a title, so a space may follow only a name in lower case.
        any_name = "|".join(names)
        start = rf"(?<!\S)(?:(?ai:{any_name}):(?=\S)|(?:{any_name}): +|--(?:{any_name})[ =]|-n +)"
        rest, *pieces = re.split(f"({start})", text)
        values: dict[str, str] = {}
        for label, following in zip(pieces[::2], pieces[1::2], strict=True):
            name = names[label.strip("-:= ").lower()]
            match = (_PHRASE if name in _MULTIWORD_OPTIONS else _WORD).match(following)
            assert match
            value = (match[1] or match[2] or "").strip(" ,")
            values[name] = (
                f"{values[name]}, {value}"
                if name in _MULTIWORD_OPTIONS and name in values
                else value
            )
            rest += following[match.end() :]
        return rest.strip(), values


class MoodOptions(Options):
    """The options of `mood`."""

    method: str = commands.flag(default="best", description="How the songs are chosen")


class SeedOptions(Options):
    """The options of a command that takes seeds."""

    mood: str = commands.flag(default="", description="A mood on top, such as chill or -tempo")

    def build_constraints(self) -> Constraints:
        return replace(super().build_constraints(), mood=tuple(self.mood.replace(",", " ").split()))


class RecommendOptions(SeedOptions):
    """The options of `recommend`."""

    method: str = commands.flag(default="best", description="Which recommender answers")
