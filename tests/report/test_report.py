import csv
import shutil
from base64 import b64decode
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from playrec_db.loading import load
from playrec_db.training.pipeline import train

MARKUP = '<script>alert("{}")</script> $x^$'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.text = set(), {}, ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "img":
            self.images[dict(attributes)["alt"]] = dict(attributes)["src"]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(playrec, tmp_path):
    def render_report(catalog):
        result = playrec("report", "-o", tmp_path / "report.html", db=catalog)
        assert result.code == 0, result.err
        return Page(tmp_path / "report.html")

    return render_report


def load_small_catalog(directory, features):
    with (directory / "lists.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["playlist_id", "playlist_name", "artist_name", "track_name", *features])
        for playlist in range(20):
            for song in range(playlist, playlist + 12):
                names = [MARKUP.format(name) for name in ("playlist", song // 2, f"song {song}")]
                table.writerow([playlist, *names, *[song / 40, song % 7 / 7][: len(features)]])
    load(directory / "<b>.duckdb", [directory / "lists.csv"])
    return directory / "<b>.duckdb"


def test_report_embeds_every_chart(playrec, report, demo_catalog, tmp_path):
    catalog = shutil.copy(demo_catalog, tmp_path)
    methods = ["--method", "song-seed", "--method", "popular"]
    table = playrec("evaluate", "--protocol", "song-seed", "--playlists", 8, *methods, db=catalog)
    page = report(catalog)

    for subject in [
        "Playlist lengths",
        "Artists against tracks",
        "Histogram of tempo",
        "Feature correlations",
        "Elbow curve",
        "accuracy of each method",
        "Possible accuracy",
        "The list against the catalog",
    ]:
        assert any(subject in title for title in page.images), subject
    for source in page.images.values():
        image = b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert ElementTree.fromstring(image).tag.endswith("svg")
    assert page.tags.isdisjoint({"script", "link", "iframe"})
    assert all(cell in page.text for cell in table.out.splitlines()[-1].split()[1:])
    assert "simulated" in page.text and "majority" in page.text


def test_names_are_html_escaped(report, tmp_path):
    catalog = load_small_catalog(tmp_path, ["danceability", "acousticness"])
    train(catalog)
    page = report(catalog)
    assert "script" not in page.tags
    for name in ["<b>.duckdb", MARKUP.format("playlist"), '<script>alert("song']:
        assert name in page.text


def test_missing_data_is_reported_with_next_command(playrec, report, tmp_path):
    catalog = load_small_catalog(tmp_path, [])
    assert "playrec train" in playrec("report", "-o", tmp_path / "report.html", db=catalog).err
    train(catalog)
    page = report(catalog)
    assert "playrec enrich" in page.text and "playrec evaluate" in page.text
    assert "simulated" not in page.text


def test_invalid_arguments_write_no_file(playrec, demo_catalog, tmp_path):
    misspelt = playrec("report", "--mood", "qqq", "-o", tmp_path / "report.html", db=demo_catalog)
    assert (misspelt.code, list(tmp_path.iterdir())) == (1, [])
    assert "another file" in playrec("report", "-o", demo_catalog, db=demo_catalog).err
