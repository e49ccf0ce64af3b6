"""`python -m playrec_db.training.tagger CATALOG...` replaces the shipped model."""

import gzip
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from playrec_db.query.text.tagger.model import MODEL_PATH
from playrec_db.storage.catalog import CatalogFile
from playrec_db.training.tagger.annotated import read_examples
from playrec_db.training.tagger.requests import RequestGenerator
from playrec_db.training.tagger.train import LabelledText, fit_model, label_examples

# Each real request counts this many times as typed, and once in lower case.
_REAL_REQUEST_COPIES = 3


def train_tagger(
    catalog_paths: Annotated[list[Path], typer.Argument(help="Trained catalogs, largest first.")],
    count: Annotated[
        int, typer.Option(help="Requests for the first catalog. Each other gets a quarter.")
    ] = 24_000,
    annotated: Annotated[
        Path | None, typer.Option(help="Real requests, as JSON Lines of text and mentions.")
    ] = None,
    output: Annotated[Path, typer.Option(help="The model's file.")] = MODEL_PATH,
) -> None:
    """Train the name tagger on requests that are generated from each catalog's names."""
    real = [*read_examples(annotated)] if annotated else []
    lowered = [example._replace(text=example.text.lower()) for example in real]
    texts: list[LabelledText] = []
    for position, path in enumerate(catalog_paths):
        with CatalogFile(path) as catalog_file:
            index = catalog_file.open_index()
            generator = RequestGenerator(index, seed=position)
            examples = [generator.generate() for _ in range(count // 4 if position else count)]
            examples += [] if position else real * _REAL_REQUEST_COPIES + lowered
            texts += label_examples(index, examples)
    output.write_bytes(gzip.compress(msgspec.json.encode(fit_model(texts)), mtime=0))


if __name__ == "__main__":
    typer.run(train_tagger)
