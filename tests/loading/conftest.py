import pytest

from tests.loading.fast_writes import macro_reuse, single_thread  # noqa: F401
from tests.loading.library import Library


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)
