import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")


def assert_only_full_disk_is_reported(db, max_file_bytes, *arguments):
    """Run playrec with `arguments`; a limit of `max_file_bytes` stands in for a full disk."""
    process = subprocess.run(
        [sys.executable, "-m", "playrec_db", *arguments, "--db", db],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes,) * 2),
        capture_output=True,
        text=True,
    )
    output = process.stdout + process.stderr
    assert process.returncode == 1
    assert process.stderr.splitlines()[-1].startswith("The disk is full")
    assert output.count("disk is full") == 1
    for false_claim in ("connection", "up to date", "Going on", "--to", "delete /", "Traceback"):
        assert false_claim not in output


@pytest.mark.parametrize("max_file_bytes", [10_000, 400_000], ids=["downloading", "loading"])
def test_setup_stops_at_a_full_disk(data_host, db, max_file_bytes):
    assert_only_full_disk_is_reported(db, max_file_bytes, "setup", "--skip", "language")


def test_update_stops_at_a_full_disk(data_host, playrec, db):
    playrec("download", "tidytuesday", db=db)
    content = db.read_bytes()
    assert_only_full_disk_is_reported(db, len(content) // 2, "update")
    assert db.read_bytes() == content
