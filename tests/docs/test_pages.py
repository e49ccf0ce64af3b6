"""The docs' links lead somewhere, and their commands work."""

import re
import shlex

import pytest

from tests.docs.pages import ROOT, read_code_blocks

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
REQUEST_COMMANDS = ("recommend", "mood", "similar", "blend", "path", "search", "profile")


def read_prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def list_links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", read_prose(page))
    return [target.partition("#")[::2] for target in targets if ":" not in target]


def list_anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve_to_files_and_headings():
    links = [(page, *link) for page in PAGES for link in list_links(page)]
    broken = [
        f"{page.name}: {name}#{anchor}"
        for page, name, anchor in links
        if not (target := page.parent / (name or page.name)).exists()
        or (anchor and anchor not in list_anchors(target))
    ]
    assert len(links) > 100 and broken == []


def test_readme_links_every_page():
    listed = {ROOT / name for name, _ in list_links(ROOT / "README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}


@pytest.mark.parametrize(
    "page", ["README.md", "docs/recommending.md", "docs/moods.md", "docs/methods.md"]
)
def test_documented_commands_succeed_on_demo(page, playrec, demo_catalog, notebook):
    (notebook / "playlists.csv").write_text("playlist,artist,title\nMine,Toto,Africa\n")
    (notebook / "score_same_artist.sql").write_text(*read_code_blocks("docs/methods.md", "sql"))
    lines = [
        shlex.split(line, comments=True)
        for line in "".join(read_code_blocks(page, "sh")).splitlines()
    ]
    commands = [
        words[1:] for words in lines if words[1:] and words[1] in (*REQUEST_COMMANDS, "sql")
    ]
    assert commands
    for words in commands:
        outcome = playrec(*words, db=demo_catalog)
        assert outcome.code == 0 and (outcome.out or "-o" in words), (words, outcome.err)
        assert "Only" not in outcome.err and "Not in the catalog" not in outcome.err, words


def test_readme_python_example_runs(demo_catalog, tmp_path, monkeypatch, capsys):
    (tmp_path / "playrec.duckdb").symlink_to(demo_catalog)
    monkeypatch.chdir(tmp_path)
    exec(*read_code_blocks("README.md", "python"), {})
    assert capsys.readouterr().out.count("with Africa") >= 5
