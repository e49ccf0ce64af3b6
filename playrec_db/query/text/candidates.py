"""What SQL finds that a text may mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from playrec_db.query.steps import fetch_relations
from playrec_db.query.text.budget import REQUEST_BUDGET, count_affordable
from playrec_db.storage.queries import Queries, to_json

# A reading with this much of the best one's weight is a close call.
_CLOSE_SHARE = 0.15


@dataclass(frozen=True, slots=True)
class Candidate:
    """A row of the phrase_matches macro."""

    kind: str
    fit: str
    weight: float
    cut: str | None
    artist_no: int | None
    artist: str | None
    song_no: int | None
    title: str | None
    song_key: str | None
    rest: str | None
    is_distinctive: bool | None
    is_artist_first: bool | None

    def __str__(self) -> str:
        return f"{self.artist} - {self.title}" if self.kind == "song" else str(self.artist)


def rank_entities(
    queries: Queries, texts: Sequence[str], budget: int = REQUEST_BUDGET
) -> list[list[Candidate]]:
    """Return what each of `texts` may mean, the likeliest first; nothing past `budget`."""
    found: list[list[Candidate]] = [[] for _ in texts]
    if affordable := texts[: count_affordable(texts, budget)]:
        parsed = fetch_relations(queries, "queries/text/parse_phrases", phrases=to_json(affordable))
        candidates = fetch_relations(queries, "queries/text/phrase_candidates", **parsed)
        for phrase_no, *row in queries.fetch_rows(
            "queries/text/phrase_matches", **parsed, **candidates
        ):
            found[phrase_no - 1].append(Candidate(*row))
    return found


def get_close_alternatives(
    chosen: Candidate | None, candidates: Sequence[Candidate]
) -> Iterator[Candidate]:
    """The close calls. A remix by the same artist is none."""
    candidates = [candidate for candidate in candidates if not candidate.rest]
    chosen = chosen or next((theme for theme in candidates if theme.kind == "theme"), None)
    seen = {(chosen.kind, chosen.artist_no)} if chosen else set()
    for candidate in candidates:
        is_close = candidate.weight >= _CLOSE_SHARE * (chosen or candidates[0]).weight
        is_guess = candidate.kind == "theme" and candidate.fit != "exact"
        if is_close and not is_guess and (candidate.kind, candidate.artist_no) not in seen:
            seen.add((candidate.kind, candidate.artist_no))
            yield candidate


def format_missing_song(artist: str, title: str | None) -> str:
    """Return the label of `artist` as the seed for `title`, which the catalog lacks."""
    return f"{artist} (the catalog lacks “{title}”)"
