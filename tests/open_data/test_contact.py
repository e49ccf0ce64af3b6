"""No request reaches ListenBrainz's API without a contact in its User-Agent."""

import io
import os
import sys

import pytest

from playrec_db.sources.environment import Identity
from tests.fakes import build_songs

SKIP_MUSIC = ("--skip", "tidytuesday", "--skip", "listenbrainz", "--skip", "language")


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def unset_contact(empty_data_host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PLAYREC_CONTACT")


def test_setup_without_terminal_requires_contact_before_any_request(data_host, playrec, db):
    outcome = playrec("setup", db=db)
    assert (outcome.code, data_host.requests) == (1, [])
    assert "set PLAYREC_CONTACT" in outcome.err


def test_setup_needs_no_contact_when_the_api_steps_are_skipped(empty_data_host, playrec, db):
    outcome = playrec("setup", *SKIP_MUSIC, "--skip", "genres", "--skip", "spotify-ids", db=db)
    assert "PLAYREC_CONTACT" not in outcome.err
    assert "HTTP 404" in outcome.err.splitlines()[-1]


@pytest.mark.parametrize("old_content", [None, "PLAYREC_CONTACT=\nPLAYREC_LINK_TIMEOUT=9"])
@pytest.mark.parametrize("contact", ["operator@example.test", "https://example.test/a?b=c#d"])
def test_setup_prompts_until_the_contact_is_valid_and_saves_it(
    empty_data_host, playrec, db, tmp_path, monkeypatch, old_content, contact
):
    if old_content:
        (tmp_path / ".env").write_text(old_content)
    monkeypatch.setattr(sys, "stdin", Terminal(f"no thanks\n {contact} \n"))
    assert "'no thanks' is neither" in playrec("setup", *SKIP_MUSIC, db=db).err
    [user_agent] = empty_data_host.user_agents
    assert user_agent.endswith(f"( {contact} )")

    del os.environ["PLAYREC_CONTACT"]
    assert Identity().contact == contact
    assert (tmp_path / ".env").read_text().startswith(f"{old_content}\n" if old_content else "P")
    assert "Enter your" not in playrec("setup", *SKIP_MUSIC, db=db).err


def test_empty_input_saves_nothing(playrec, db, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal("\n"))
    assert "set PLAYREC_CONTACT" in playrec("setup", db=db).err
    assert not (tmp_path / ".env").exists()


def test_enrich_requires_contact_but_download_does_not(data_host, playrec, db):
    assert playrec("download", "listenbrainz", "--days", 1, db=db).code == 0
    data_host.requests.clear()
    outcome = playrec("enrich", db=db)
    assert (outcome.code, data_host.requests) == (1, [])
    assert "set PLAYREC_CONTACT" in outcome.err


def test_link_requires_contact(services, empty_data_host, playrec, demo_catalog):
    link = services.listenbrainz.add_playlist("Mix", build_songs(2))
    outcome = playrec("recommend", link, db=demo_catalog)
    assert (outcome.code, empty_data_host.requests) == (1, [])
    assert "set PLAYREC_CONTACT" in outcome.err
