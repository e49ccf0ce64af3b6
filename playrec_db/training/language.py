"""Stores a sentence model in the catalog, with an embedding of each of the catalog's themes."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from playrec_db.errors import PlayrecError
from playrec_db.query.moods import NAMED_MOODS
from playrec_db.query.text.semantic_search import embed_theme
from playrec_db.query.text.sentence_model import SentenceModel
from playrec_db.storage.model_tables import registered_table
from playrec_db.storage.sql import read_sql, run_script
from playrec_db.storage.writer import write_catalog

MODEL_NAME = "Xenova/all-MiniLM-L6-v2"
MODEL_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER_FILE = "tokenizer.json"
_NETWORK_FILE = "onnx/model_quantized.onnx"
_MAX_NETWORK_BYTES = 500_000_000
# Every intent is compared with every theme.
_MAX_THEMES = 8_000
_PLAYLISTS_PER_THEME = 60
_MAX_PLAYLISTS = 20_000
_MAX_SONGS = 20_000
_MUSIC_DIMENSIONS = 64


def add_sentence_model(
    path: Path,
    model_directory: Path | None = None,
    on_progress: Callable[[str], object] = lambda _: None,
) -> str:
    """Store a sentence model in the catalog at `path`, replacing any other, and return its name.

    The model is read from `model_directory`, or downloaded if that is None.
    """
    with write_catalog(path) as connection:
        if model_directory is None:
            on_progress(f"Downloading {MODEL_NAME}")
        name, revision = (
            (model_directory.resolve().name, None)
            if model_directory
            else (MODEL_NAME, MODEL_REVISION)
        )
        network, tokenizer = _read_model(model_directory or download_model())
        on_progress("Embedding the catalog's titles")
        run_script(
            connection,
            "queries/language/store_model",
            name=name,
            revision=revision,
            network=network,
            tokenizer=tokenizer,
        )
        embed_themes(connection)
    return name


def embed_themes(connection: DuckDBPyConnection) -> None:
    """Refresh the themes and embed the new ones. Do nothing if no model is stored."""
    if not connection.execute(read_sql("queries/language/has_model")).fetchall():
        return
    run_script(
        connection,
        "queries/language/refresh_themes",
        moods=list(NAMED_MOODS),
        max_themes=_MAX_THEMES,
    )
    new_labels = connection.execute(
        "select label from language.themes where vector is null"
    ).fetchall()
    if new_labels:
        [model_files] = connection.execute(read_sql("queries/language/model")).fetchall()
        model = SentenceModel(*model_files)
        vectors = {
            label: _quantise(embed_theme(model, label))
            if model.pieces(label)
            else np.empty(0, "i1")
            for (label,) in new_labels
        }
        _store_vectors(connection, "queries/language/store_vectors", vectors)
    _store_vectors(
        connection, "queries/language/store_music", _compute_music_embeddings(connection)
    )


def _store_vectors(
    connection: DuckDBPyConnection, script: str, vectors: dict[str, np.ndarray]
) -> None:
    if vectors:
        table = pa.table({"label": list(vectors), "vector": list(vectors.values())})
        with registered_table(connection, "embeddings", table):
            run_script(connection, script)


def _compute_music_embeddings(connection: DuckDBPyConnection) -> dict[str, np.ndarray]:
    """Return each theme's mean playlist embedding, from latent semantic analysis of tracks."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    playlists = connection.execute(
        read_sql("queries/language/themed_playlists"),
        {"per_theme": _PLAYLISTS_PER_THEME, "max_playlists": _MAX_PLAYLISTS},
    ).fetchall()
    if not playlists:
        return {}
    tfidf = TfidfVectorizer(analyzer=set, max_features=_MAX_SONGS, dtype=np.float32).fit_transform(
        track_ids for _, track_ids in playlists
    )
    if min(tfidf.shape) <= _MUSIC_DIMENSIONS:
        return {}
    embeddings = normalize(TruncatedSVD(_MUSIC_DIMENSIONS, random_state=0).fit_transform(tfidf))
    embeddings -= embeddings.mean(axis=0)
    rows_by_label = defaultdict(list)
    for row, (labels, _) in enumerate(playlists):
        for label in labels:
            rows_by_label[label].append(row)
    # The extra 1 shrinks a theme with few playlists towards the mean.
    return {
        label: embeddings[indices].sum(axis=0) / (len(indices) + 1)
        for label, indices in rows_by_label.items()
    }


def _quantise(vector: np.ndarray) -> np.ndarray:
    """Scale `vector` to int8, which preserves its direction."""
    scaled: np.ndarray = np.round(np.iinfo(np.int8).max * vector / np.abs(vector).max())
    return scaled.astype(np.int8)


def download_model() -> Path:
    """Download the default sentence model, and return its directory."""
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(MODEL_NAME, _NETWORK_FILE, revision=MODEL_REVISION)
        return Path(hf_hub_download(MODEL_NAME, _TOKENIZER_FILE, revision=MODEL_REVISION)).parent
    # The hub's client propagates the exceptions of whichever HTTP library it uses.
    except Exception as error:
        raise PlayrecError(
            f"Could not download {MODEL_NAME} ({type(error).__name__}): try again later, or "
            "fetch the model elsewhere and pass its directory with --from."
        ) from error


def _read_model(model_directory: Path) -> tuple[bytes, str]:
    # Prefer the smallest of several variants.
    networks = sorted(
        [*model_directory.glob("*.onnx"), *model_directory.glob("onnx/*.onnx")],
        key=lambda file: (file.stat().st_size, file.name),
    )
    if not networks or not (model_directory / _TOKENIZER_FILE).is_file():
        raise PlayrecError(
            f"{model_directory} holds no sentence model: give a directory with "
            f"{_TOKENIZER_FILE} and an .onnx file."
        )
    if networks[0].stat().st_size > _MAX_NETWORK_BYTES:
        raise PlayrecError(
            f"{networks[0]} is over {_MAX_NETWORK_BYTES // 10**6} MB: choose a smaller model, "
            "or a quantised one."
        )
    try:
        model = (
            networks[0].read_bytes(),
            (model_directory / _TOKENIZER_FILE).read_text(encoding="utf-8"),
        )
        [_] = SentenceModel(*model).embed("a rainy day").shape
    # ONNX Runtime's errors have no common class.
    except Exception as error:
        raise PlayrecError(
            f"The model in {model_directory} does not run: give an ONNX sentence model that takes "
            "token ids and gives a vector for each token."
        ) from error
    return model
