"""Generates training requests from templates.txt and the names of a catalog."""

import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from wordfreq import top_n_list

from playrec_db.query.text.genres import get_genres
from playrec_db.storage.queries import Queries

# The first template of a request, with its relative frequency.
_ROOTS = {
    "{named}": 32,
    "{unnamed}": 26,
    "{short}": 18,
    "{short_unnamed}": 13,
    "{names}": 4,
    "{title}": 7,
    "{artist}": 4,
    "{playlist}": 8,
    "({genre}|{mood}|{occasion}|{mood} {genre}|{mood} {occasion}|{subject}|{word} {word})": 7,
}
# Names are drawn in proportion to this power of their popularity. A name that a listener types
# alone is better known, and one that plays the part of an absent name is obscure.
_POWER_IN_SENTENCE, _POWER_ALONE, _POWER_ABSENT = 0.7, 1.4, 0.15
_ABSENT_RATE_IN_SENTENCE, _ABSENT_RATE_ALONE = 0.3, 0.1
_TYPO_RATE = 0.06
# The share of artists who are named by one word or by initials.
_ALIAS_RATE = 0.07
_SLOT = re.compile(r"(\{\w+\})")
_CHOICE = re.compile(r"\(([^()|]*\|[^()]*)\)")
_SUBTITLE = re.compile(r" [(\[].*| - .*")
_BRACKETS = str.maketrans("<>", "()")


class Name(NamedTuple):
    """A row of the query tagger_names."""

    kind: str
    number: int
    artist_no: int
    name: str
    artist: str
    weight: float


class Annotation(NamedTuple):
    """The name at `start` to `end`. If `is_absent`, training hides it from the catalog."""

    start: int
    end: int
    kind: str
    # None if the entity was not identified: any of that name then counts.
    number: int | None
    is_absent: bool


class Example(NamedTuple):
    text: str
    annotations: list[Annotation]


# A part of a request: its text, and for a name its kind, its number and whether it is absent.
_Piece = tuple[str, tuple[str, int, bool] | None]


class RequestGenerator:
    """Fills the templates with the names that `queries` reads, at random from `seed`."""

    def __init__(self, queries: Queries, seed: int) -> None:
        self._random = Random(seed)
        self._templates = _read_templates() | {
            # Ordinary words, many of which are also some song's title.
            "word": top_n_list("en", 6000)[300:],
            "genre": [
                genre.name for genre in get_genres() for _ in range(1 if genre.parent else 20)
            ],
        }
        self._names: dict[str, list[Name]] = defaultdict(list)
        for row in queries.fetch_rows("queries/training/tagger_names"):
            self._names[row[0]].append(Name(*row))
        self._totals = {
            (kind, power): [*accumulate(name.weight**power for name in names)]
            for kind, names in self._names.items()
            for power in (_POWER_IN_SENTENCE, _POWER_ALONE, _POWER_ABSENT)
        }

    def generate(self) -> Example:
        """Return a request, typed with random carelessness, and its names."""
        random = self._random
        [root] = random.choices([*_ROOTS], [*_ROOTS.values()])
        is_short, is_alone = root not in ("{named}", "{unnamed}"), root in ("{title}", "{artist}")
        [change_case] = random.choices(
            [str, str.lower, _capitalize_words], (3, 7, 1) if is_short else (5, 4, 1)
        )
        drops_punctuation = random.random() < 0.15
        text, annotations = "", []
        for piece, entity in self._expand(root, is_alone):
            is_careless = entity is not None and random.random() < 0.15
            typed = piece.lower() if is_careless else change_case(piece)
            if drops_punctuation:
                typed = re.sub(r"""[.,!?'’"“”]""", "", typed)
            if entity:
                annotations.append(Annotation(len(text), len(text) + len(typed), *entity))
            text += typed
        if change_case is str:
            text = text[:1].upper()[:1] + text[1:]
        return Example(text, annotations)

    def _expand(self, template: str, is_alone: bool, is_pair: bool = False) -> list[_Piece]:
        """Fill the slots of `template`. With `is_pair`, its artist is that of its title."""
        random = self._random
        template = _CHOICE.sub(lambda match: random.choice(match[1].split("|")), template)
        work_kind = "album" if "{album}" in template else "song"
        paired = self._draw(work_kind, is_alone) if is_pair else None
        pieces: list[_Piece] = []
        for part in _SLOT.split(template):
            slot = part[1:-1] if _SLOT.fullmatch(part) else None
            if slot is None:
                pieces.append((self._add_typo(part.translate(_BRACKETS), 0.02), None))
            elif slot == "artist":
                artist_kind = "alias" if random.random() < _ALIAS_RATE else "artist"
                name, is_absent = paired or self._draw(artist_kind, is_alone)
                # Half of the absent songs are by an artist whom the catalog has.
                is_absent = is_absent and not (paired and name.number % 2)
                pieces.append((self._vary(name.artist), ("artist", name.artist_no, is_absent)))
            elif slot in ("title", "album"):
                name, is_absent = paired or self._draw(work_kind, is_alone)
                title = _SUBTITLE.sub("", name.name) if random.random() < 0.9 else name.name
                pieces.append((self._vary(title), (name.kind, name.number, is_absent)))
            elif slot == "playlist":
                pieces.append((self._draw(slot, is_alone)[0].name, None))
            else:
                inner = random.choice(self._templates[slot])
                pieces += self._expand(inner, is_alone, is_pair=slot in ("song", "record"))
        return pieces

    def _draw(self, kind: str, is_alone: bool) -> tuple[Name, bool]:
        """Return a name of `kind`, and whether the catalog must seem to lack it."""
        kind = kind if kind in self._names else "song"
        absent_rate = _ABSENT_RATE_ALONE if is_alone else _ABSENT_RATE_IN_SENTENCE
        is_absent = self._random.random() < absent_rate
        power = _POWER_ABSENT if is_absent else _POWER_ALONE if is_alone else _POWER_IN_SENTENCE
        [name] = self._random.choices(self._names[kind], cum_weights=self._totals[kind, power])
        return name, is_absent

    def _vary(self, name: str) -> str:
        """Return `name` as someone may type it from memory."""
        if self._random.random() < 0.3:
            name = name.removeprefix("The ").replace(" & ", " and ")
        return self._add_typo(name, _TYPO_RATE)

    def _add_typo(self, text: str, rate: float) -> str:
        """With the probability `rate`, drop, double or swap a letter within a word of `text`."""
        positions = [match.start() for match in re.finditer(r"(?<=\w)(?=\w{3})", text)]
        if not positions or self._random.random() >= rate:
            return text
        index = self._random.choice(positions)
        first, second = text[index], text[index + 1]
        typo = self._random.choice([second, first * 2 + second, second + first])
        return text[:index] + typo + text[index + 2 :]


def _capitalize_words(text: str) -> str:
    return re.sub(r"(?<![\w'’])\w", lambda match: match[0].upper(), text)


def _read_templates() -> dict[str, list[str]]:
    """Return the lines of templates.txt, by section."""
    sections: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("templates.txt").read_text("utf-8").splitlines():
        if header := re.fullmatch(r"\[(\w+)\]", line):
            templates = sections[header[1]] = []
        elif line and not line.startswith("#"):
            templates.append(line)
    return sections
