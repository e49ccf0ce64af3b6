"""Runs `playrec serve` as a real process on loopback."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests

TIMEOUT_SECONDS = 120


@dataclass
class Server:
    process: subprocess.Popen
    log_path: Path
    url: str = ""

    def request(self, method, path, **arguments):
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, timeout=TIMEOUT_SECONDS, **arguments)

    def get(self, path, headers=None, **parameters):
        return self.request("GET", path, params=parameters, headers=headers)

    def post(self, path, headers=None, **body):
        return self.request("POST", path, json=body, headers=headers)

    def wait_for_log(self, pattern):
        """Return the first match of `pattern` in the server's log, once there is one."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            is_running = self.process.poll() is None and time.monotonic() < deadline
            log = self.log_path.read_text()
            if match := re.search(pattern, log):
                return match
            assert is_running, log
            time.sleep(0.05)


@contextmanager
def start_server(catalog_path, directory, **settings):
    """Yield a Server for `catalog_path` that runs in `directory`.

    Each of `settings` is a variable: `http_token="x"` sets PLAYREC_HTTP_TOKEN. The process inherits
    the environment, so call this while fake services run.
    """
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("PLAYREC_HTTP_")
    } | {f"PLAYREC_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "playrec_db", "serve", "--port", "0", "--db", catalog_path]
    log_path = directory / "server.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(command, cwd=directory, env=environment, stderr=log) as process,
    ):
        try:
            server = Server(process, log_path)
            server.url = server.wait_for_log(r"Listening on (\S+)\n")[1]
            yield server
        finally:
            process.terminate()
            try:
                process.wait(TIMEOUT_SECONDS)
            finally:
                process.kill()
