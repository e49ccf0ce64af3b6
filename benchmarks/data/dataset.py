"""A data set on disk: generated, or a sample of the real MPD."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A playlist in the format of the challenge set.
Query = dict[str, Any]

SAMPLE = "sample"
_MAX_GENERATED_QUERIES_SCORED = 1000


@dataclass(frozen=True)
class Dataset:
    """The files of one dataset."""

    # Named after the number of playlists, or `sample`.
    directory: Path

    @property
    def is_real(self) -> bool:
        return self.directory.name == SAMPLE

    @property
    def slices(self) -> Path:
        return self.directory / "slices"

    @property
    def features(self) -> list[Path]:
        return sorted(self.directory.glob("features.*"))

    def read_queries(self) -> list[Query]:
        """Return the queries whose rankings are scored."""
        return self._select_scored(self.read("challenge_set")["playlists"])

    def read_ground_truth(self) -> list[list[str]]:
        """Return the hidden URIs of each scored query."""
        return self._select_scored(self.read("answers"))

    def get_path(self, name: str) -> Path:
        """Return the path of the JSON file `name`."""
        return self.directory / f"{name}.json"

    def read(self, name: str) -> Any:
        """Parse the JSON file `name`."""
        return json.loads(self.get_path(name).read_bytes())

    def write(self, name: str, value: object) -> None:
        """Write `value` to the JSON file `name`."""
        self.get_path(name).write_text(json.dumps(value), encoding="utf-8")

    def _select_scored(self, items: list[Any]) -> list[Any]:
        return items if self.is_real else items[:_MAX_GENERATED_QUERIES_SCORED]
