from contextlib import ExitStack

import pytest

from tests.fakes import run_fake_services
from tests.server.process import start_server


@pytest.fixture(scope="session")
def server(demo_catalog, tmp_path_factory):
    """`playrec serve` on the demo catalog. Every service's URL is a closed port on loopback."""
    directory = tmp_path_factory.mktemp("server")
    with ExitStack() as stack:
        with run_fake_services(directory):
            running = stack.enter_context(start_server(demo_catalog, directory))
        yield running
