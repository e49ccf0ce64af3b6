"""A method that is one SQL file. docs/methods.md gives the file's format."""

import math
import os
import re
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from playrec_db.errors import PlayrecError
from playrec_db.methods.base import Method, Scores, Setting
from playrec_db.paths import SQL_DIRECTORY
from playrec_db.query.seeds import Query, serialize_seeds
from playrec_db.storage.index import Index
from playrec_db.storage.macros import check_scorer, create_in_memory, parse_settings
from playrec_db.storage.queries import to_json

METHODS_DIRECTORY = SQL_DIRECTORY / "macros" / "methods"

_MACRO_NAME = re.compile(r"macro internal\.score_(\w+)\(")
_NEEDS = re.compile(r"^-- needs (\w+)", re.MULTILINE)
# Settings are clamped to this, which means "all" and does not overflow in DuckDB.
_MAX_SETTING = 1e9


class SqlMethod(Method):
    def __init__(self, path: str | os.PathLike[str], **settings: float) -> None:
        """Read the method's macro, settings and needs from the file at `path`."""
        self._path = Path(os.path.expanduser(path))  # noqa: PTH111
        try:
            self._sql = self._path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise PlayrecError(f"{path} cannot be read ({error}): name a .sql file.") from None
        if not (match := _MACRO_NAME.search(self._sql)):
            raise PlayrecError(
                f"{path} defines no method: begin it with "
                "`create or replace macro internal.score_NAME(seeds, depth, settings) as table`."
            )
        self._macro, self.name = match[1], match[1].replace("_", "-")
        self.needs = tuple(_NEEDS.findall(self._sql))
        super().__init__(**settings)

    @property
    def summary(self) -> str:
        first_line = self._sql.partition("\n")[0]
        return first_line.removeprefix("--").strip() if first_line.startswith("--") else ""

    @property
    def settings(self) -> Mapping[str, Setting[float]]:
        # The defaults are in the macro, so that they also apply in a plain DuckDB client.
        return {
            name: Setting(math.nan, minimum, maximum, description)
            for name, minimum, maximum, description in parse_settings(self._sql)
        }

    def fit(self, index: Index) -> None:
        self._index = index
        if self._path.parent != METHODS_DIRECTORY:
            # The hash in the name lets two versions of one method be compared.
            macro = f"{self._macro}_{abs(hash(self._sql)):x}"
            sql = re.sub(rf"\bscore_{self._macro}\b", f"score_{macro}", self._sql)
            create_in_memory(index.cursor(), str(self._path), sql)
            check_scorer(index.cursor(), macro)
            self._macro = macro

    def score(self, queries: Sequence[Query], depth: int) -> list[Scores]:
        settings = {name: min(value, _MAX_SETTING) for name, value in self.values.items()}
        request_ids, track_nos, scores = self._index.fetch_columns(
            "queries/serve/score",
            seeds=serialize_seeds(queries),
            method=self._macro,
            depth=depth,
            settings=to_json(settings),
        )
        masks = (request_ids == request_id for request_id in range(len(queries)))
        return [Scores.best_of(track_nos[mask], scores[mask], depth) for mask in masks]

    def _get_cache_key(self) -> Hashable:
        return self._sql, frozenset(self.values.items())
