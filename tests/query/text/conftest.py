import shutil

import pytest

import playrec_db
from playrec_db import PlayrecError
from playrec_db.training import language


@pytest.fixture(scope="session")
def model_directory():
    """The real sentence model, from the hub or its cache."""
    try:
        return language.download_model()
    except PlayrecError:
        pytest.skip("the model hub cannot be reached")


@pytest.fixture(scope="session")
def semantic_catalog(demo_catalog, model_directory, tmp_path_factory):
    """The demo catalog with the sentence model. Copy it to change it."""
    path = tmp_path_factory.mktemp("fluent") / "demo.duckdb"
    shutil.copy(demo_catalog, path)
    language.add_sentence_model(path, model_directory)
    with playrec_db.open(path) as opened:
        yield opened
