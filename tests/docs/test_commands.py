"""No command without an example in its help and a place in the docs."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from playrec_db.cli.main import app

DOCS = Path(__file__).parents[2] / "docs"


def list_commands(group, name="playrec"):
    for word, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from list_commands(command, f"{name} {word}")
        else:
            yield f"{name} {word}"


COMMANDS = list(list_commands(get_command(app)))


def test_subcommands_are_discovered():
    assert {"playrec demo", "playrec spotify login"} <= set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_example(command, playrec):
    shown = playrec(*command.split()[1:], "--help")
    assert shown.code == 0
    after_usage = re.sub(r".*Usage:.*", "", shown.out)
    assert re.search(rf"{command}\b", after_usage)


@pytest.mark.parametrize("command", COMMANDS)
def test_docs_mention_command(command):
    pages = (page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert any(re.search(rf"{command}\b", page) for page in pages)
