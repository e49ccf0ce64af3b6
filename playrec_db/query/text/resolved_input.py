"""The result of resolving one input of a request."""

from dataclasses import dataclass, field

from playrec_db.query.constraints import ResolvedConstraints
from playrec_db.query.seeds import Query


@dataclass(frozen=True, slots=True)
class ResolvedInput:
    """The seeds, constraints and diagnostics that some tracks or phrases resolve to."""

    query: Query = field(default_factory=Query)
    # The constraints so far, including those that the phrases add.
    constraints: ResolvedConstraints = field(default_factory=ResolvedConstraints)
    # The length of the list, if the phrases give one.
    track_count: int | None = None
    # A label for each seed or theme, such as "Toto - Africa".
    understood: tuple[str, ...] = ()
    unmatched: tuple[str, ...] = ()
    # Other interpretations of an ambiguous phrase, each as text that can be submitted.
    alternatives: tuple[str, ...] = ()
    # The number of unmatched phrases that lay past the budget, and were not interpreted.
    skipped_count: int = 0
    # Messages for the user, such as a condition that could not be applied.
    notes: tuple[str, ...] = ()
    # Whether `unmatched` has a genre of the lexicon, of which the catalog has too little.
    has_unknown_genre: bool = False

    def __add__(self, later: "ResolvedInput") -> "ResolvedInput":
        """Append `later`, whose constraints already include these."""
        return ResolvedInput(
            self.query + later.query,
            later.constraints,
            later.track_count if self.track_count is None else self.track_count,
            self.understood + later.understood,
            self.unmatched + later.unmatched,
            self.alternatives + later.alternatives,
            self.skipped_count + later.skipped_count,
            self.notes + later.notes,
            self.has_unknown_genre or later.has_unknown_genre,
        )
