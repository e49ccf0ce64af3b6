"""The built wheel, installed far from the checkout with nothing but what it declares."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]

IMPORT_EVERYTHING = """
import importlib, pkgutil, playrec_db
for module in pkgutil.walk_packages(playrec_db.__path__, "playrec_db."):
    if module.name != "playrec_db.__main__":
        print(importlib.import_module(module.name).__name__)
"""

LIST_MIGRATIONS = """
from playrec_db.paths import MIGRATIONS_DIRECTORY as ROOT
print(*sorted({path.relative_to(ROOT).parts[0] for path in ROOT.rglob("0001_*")}))
"""


@pytest.mark.skipif(
    not os.environ.get("PLAYREC_TEST_INSTALL"),
    reason="installs packages: set PLAYREC_TEST_INSTALL=1, as `make test` does",
)
def test_wheel_works_outside_checkout(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PLAYREC_DB", raising=False)

    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    # `build` makes the wheel from the source archive, so both are checked.
    run(sys.executable, "-m", "build", "--installer", "uv", "--outdir", "dist", CHECKOUT)
    [wheel] = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = (sys.executable, "-m", "uv", "pip")
    run(*pip, "install", "--python", "env", "-c", CHECKOUT / "constraints.txt", wheel)

    assert "Try next" in run(programs / "playrec", "demo")
    answer = json.loads(run(programs / "playrec", "recommend", "Toto - Africa", "--format", "json"))
    assert len(answer["tracks"]) == 10
    run(programs / "playrec", "report", "-o", "report.html")
    assert "<html" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "playrec_db.bot.run" in run(programs / "python", "-c", IMPORT_EVERYTHING).split()
    assert run(programs / "python", "-c", LIST_MIGRATIONS).split() == ["catalog", "memory"]
