"""A stored run's results, as numbers and as text."""

from dataclasses import dataclass, replace
from html import escape
from typing import Any, NamedTuple, Self

import pyarrow as pa
from duckdb import DuckDBPyConnection

from playrec_db.evaluation.protocols import BEYOND_ACCURACY, PROTOCOLS, Protocol
from playrec_db.storage.sql import read_sql

_NUMBER_FORMATS = {
    "clicks": ".2f",
    "hits": ".2f",
    "pool_size": ".0f",
    "coverage": ".1%",
    "popularity": ".0f",
    "artists": ".0f",
    "filled": ".1%",
    "ms": ".1f",
}


class Estimate(NamedTuple):
    """A metric's mean, with its margin of error."""

    value: float | None = None
    # Half the width of the 95% confidence interval, where there is one.
    margin: float | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """One method's metrics on one task, or on `all`."""

    method: str
    task: str
    lists: int
    estimates: dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class Run:
    """`run["knn"]["ndcg"].value` is a method's mean over all tasks."""

    run_id: int
    protocol: Protocol
    # By task, with `all` last, and the best method first in each.
    results: list[Result]

    def __getitem__(self, method: str) -> dict[str, Estimate]:
        return {result.method: result.estimates for result in self.get_overall().results}[method]

    def get_overall(self) -> Self:
        """Return a copy with only the results over all tasks."""
        return replace(self, results=[result for result in self.results if result.task == "all"])

    def to_arrow(self) -> pa.Table:
        """Return a row per task and method. Each interval's half-width has its own column."""
        rows = []
        for result in self.results:
            row: dict[str, object] = {"run_id": self.run_id, "task": result.task}
            row |= {"method": result.method, "lists": result.lists}
            for name, (value, margin) in result.estimates.items():
                row[name] = value
                if name in self.protocol.metrics:
                    row[f"{name}_margin"] = margin
            rows.append(row)
        return pa.Table.from_pylist(rows)

    def to_pandas(self) -> Any:
        """Return `to_arrow()` as a DataFrame."""
        return self.to_arrow().to_pandas()

    def format_table(
        self, accuracy: bool = True, beyond: bool = True
    ) -> tuple[list[str], list[list[str]]]:
        """Return a header and rows of text, with the `accuracy` and `beyond`-accuracy metrics."""
        names = [*(self.protocol.metrics if accuracy else ()), *(BEYOND_ACCURACY if beyond else ())]
        rows = [
            [result.task, result.method, str(result.lists)]
            + [_format_cell(name, result.estimates[name]) for name in names]
            for result in self.results
        ]
        return ["task", "method", "lists", *names], rows

    def __repr__(self) -> str:
        columns, rows = self.get_overall().format_table()
        widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]
        return "\n".join(
            "  ".join(map(str.ljust, row, widths)).rstrip() for row in [columns, *rows]
        )

    def _repr_html_(self) -> str:
        def format_row(tag: str, cells: list[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells[1:])}</tr>"

        columns, rows = self.get_overall().format_table()
        caption = f"<caption>Run {self.run_id}. ± is a 95% confidence interval.</caption>"
        body = "".join(format_row("td", row) for row in rows)
        return f"<table>{caption}{format_row('th', columns)}{body}</table>"


def read_run(connection: DuckDBPyConnection, run_id: int, protocol_name: str) -> Run:
    """Read the run `run_id`, of `protocol_name`, from the database attached as `evaluation`."""
    protocol = PROTOCOLS[protocol_name]
    columns = protocol.metrics | BEYOND_ACCURACY
    rows = connection.execute(
        read_sql("queries/evaluation/comparison"),
        {"run_id": run_id, "headline": columns[protocol.primary_metric]},
    ).fetchall()

    def build_estimates(values: dict[str, list[float]]) -> dict[str, Estimate]:
        return {name: Estimate(*values.get(column, ())) for name, column in columns.items()}

    results = [
        Result(method, task, lists, build_estimates(values)) for method, task, lists, values in rows
    ]
    return Run(run_id, protocol, results)


def _format_cell(name: str, estimate: Estimate) -> str:
    numbers = [estimate.value] if name in BEYOND_ACCURACY else estimate
    number_format = _NUMBER_FORMATS.get(name, ".3f")
    return " ±".join(f"{number:{number_format}}" for number in numbers if number is not None)
