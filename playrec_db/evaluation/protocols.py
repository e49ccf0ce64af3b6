"""The evaluation protocols. sql/models/evaluation/split defines the split of each."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Protocol:
    """The metrics and the defaults of one protocol."""

    # As {name: column of evaluation.scores}. Methods are ranked by the first.
    metrics: dict[str, str]
    # How many playlists are tested by default: enough for narrow intervals at any catalog size.
    playlists: int = 1000
    # The methods tested by default; all of them if empty.
    methods: tuple[str, ...] = ()
    # Whether to score the served list, with its constraints, instead of the raw ranking.
    with_constraints: bool = False

    @property
    def primary_metric(self) -> str:
        return next(iter(self.metrics))


def _name_by_column(*columns: str) -> dict[str, str]:
    return {column: column for column in columns}


PROTOCOLS = {
    "challenge": Protocol(_name_by_column("ndcg", "r_precision", "r_precision_artist", "clicks")),
    "top-ten": Protocol(_name_by_column("ndcg", "hits", "hit_rate"), with_constraints=True),
    "proportional": Protocol(_name_by_column("overall", "recall", "own_ndcg")),
    "song-seed": Protocol(
        {"accuracy": "recall"} | _name_by_column("possible_accuracy", "pool_size"),
        playlists=200,
        methods=("song-seed",),
    ),
}

# Reported under every protocol, without intervals.
BEYOND_ACCURACY = _name_by_column("coverage", "popularity", "artists", "filled", "ms")
