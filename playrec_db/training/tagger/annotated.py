"""Reads real requests whose names were annotated, as those of MusicRecoNER were."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from playrec_db.training.tagger.requests import Annotation, Example


class _Mention(msgspec.Struct):
    # "Artist", or "WoA" for a work of art.
    type: str
    text: str


class _Record(msgspec.Struct):
    text: str
    mentions: list[_Mention]


def read_examples(path: Path) -> Iterator[Example]:
    """Yield each request of the JSON Lines file at `path`, unless a name is not in its text."""
    for record in msgspec.json.Decoder(_Record).decode_lines(path.read_bytes()):
        annotations = []
        for mention in record.mentions:
            # A mention is given without its case and punctuation.
            letters = r"\W*".join(re.findall(r"\w", mention.text))
            if match := re.search(rf"\b{letters}\b", record.text, re.IGNORECASE):
                kind = "artist" if mention.type == "Artist" else "song"
                annotations.append(Annotation(*match.span(), kind, None, is_absent=False))
        if len(annotations) == len(record.mentions):
            yield Example(record.text, annotations)
