import asyncio
import shutil
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.open_data.generate import write_day
from benchmarks.open_data.music import Music
from playrec_db.open_data import jobs
from playrec_db.open_data.progress import Progress

TODAY = datetime.now(UTC).date()
# The sentence model would come from its real hub.
SETUP = ("setup", "--skip", "language")


def format_source_name(days_ago):
    return f"listenbrainz-{TODAY - timedelta(days_ago)}"


def fetch_source_names(fetch_rows):
    return {name for (name,) in fetch_rows("select name from sources where not describes_only")}


def test_dry_run_prints_plan_and_fetches_nothing(data_host, playrec, db):
    plan = playrec("setup", "--dry-run", "--skip", "tidytuesday", db=db).out
    for word in ("CC0", "CC BY 4.0", "non-commercial", "Apache", "200 to 400 MB", "GB to fetch"):
        assert word in plan
    assert "TidyTuesday" not in plan
    assert (data_host.requests, db.parent.exists()) == ([], False)
    assert "choose from tidytuesday," in playrec("setup", "--skip", "everything", db=db).err


def test_setup_leaves_catalog_unchanged_when_all_hosts_fail(services, playrec, demo_catalog, db):
    db.parent.mkdir()
    shutil.copy(demo_catalog, db)
    outcome = playrec(*SETUP, db=db)
    assert outcome.code == 1
    assert "No music could be fetched" in outcome.err
    assert db.read_bytes() == demo_catalog.read_bytes()
    assert "start with `playrec setup`" in playrec("update", db=db).err


def test_setup_resumes_after_interrupt_and_outage(data_host, playrec, db, fetch_rows):
    class InterruptingProgress(Progress):
        def transfer(self, step, completed, total):
            if step.endswith(str(TODAY - timedelta(1))):
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jobs.setup(db, skip=["language"], progress=InterruptingProgress())
    assert fetch_source_names(fetch_rows) == {
        "tidytuesday.csv",
        format_source_name(3),
        format_source_name(2),
    }

    nowplaying = data_host.directory / "spotify_playlists.zip"
    hidden = nowplaying.rename(nowplaying.with_suffix(".gone"))
    outcome = playrec(*SETUP, db=db)
    assert (outcome.code, outcome.out.count("sessions from")) == (1, 1)
    assert outcome.err.startswith("playrec setup fetches:")
    assert "Unfinished: nowplaying." in outcome.err
    assert playrec("mood", "party", db=db).code == 0

    hidden.rename(nowplaying)
    outcome = playrec(*SETUP, db=db)
    assert outcome.code == 0
    assert "Unfinished" not in outcome.err
    assert fetch_rows("from artists where name like '% feat. %'") == []
    assert "too small" in outcome.err
    assert "too old" not in outcome.err
    [(entries,)] = fetch_rows("select sum(num_tracks) from playlists where owner is not null")
    table = zipfile.Path(nowplaying, "spotify_dataset.csv").read_text("utf-8").splitlines()[1:]
    assert entries == sum('","","' not in line for line in table)
    [(album_share, albums_left)] = fetch_rows(
        "select avg((kind = 'album')::int), count(*) filter (kind != 'album' and name like '% – %')"
        " from playlists where owner is not null"
    )
    assert (album_share > 0.4, albums_left) == (True, 0)
    assert fetch_rows("from playlists where name = 'Starred' and kind = 'playlist'")
    assert (
        fetch_rows("from serving.words where word in ('starred', 'radio', 'shazam', 'volume')")
        == []
    )
    assert "in the title" in playrec("recommend", "--title", "road trip", db=db).out
    assert playrec("recommend", "--title", "party", "--years", "2016-2026", db=db).out

    data_host.requests.clear()
    before = db.stat().st_mtime_ns
    assert "up to date" in playrec(*SETUP, db=db).out
    assert db.stat().st_mtime_ns == before
    assert all("/incremental/" in request for request in data_host.requests)


@pytest.mark.usefixtures("empty_catalog")
def test_update_rotates_days_while_catalog_serves(data_host, playrec, db, fetch_rows):
    playrec("download", "listenbrainz", "--days", 2, db=db)
    playrec("train", "--quick", "--set", "als_factors=8", db=db)
    assert fetch_source_names(fetch_rows) == {format_source_name(2), format_source_name(1)}
    tracks = set(fetch_rows("select track_id from tracks"))
    codes = []

    class QueryingProgress(Progress):
        def count(self, step, completed, total):
            if step.startswith(("Loading", "Adding", "Retiring")):
                codes.append(
                    playrec("recommend", "--title", "x", "--method", "popular", db=db).code
                )

    music = Music(0.0005)
    music.random.random(100)
    write_day(music, data_host.directory, TODAY + timedelta(1), 0.0005)
    assert jobs.update(db, keep_days=2, progress=QueryingProgress()) == {}
    assert set(codes) == {0}
    assert fetch_rows("select distinct len(factors) from track_factors") == [(8,)]
    assert fetch_source_names(fetch_rows) == {format_source_name(1), format_source_name(0)}
    assert tracks <= set(fetch_rows("select track_id from tracks"))
    assert tracks & set(fetch_rows("select track_id from tracks where is_retired"))
    unused = "from tracks anti join playlist_tracks using (track_id) where merged_into is null"
    assert fetch_rows(f"{unused} and not is_retired") == []

    shutil.rmtree(data_host.directory / "incremental")
    outcome = playrec("update", db=db)
    assert (outcome.code, fetch_source_names(fetch_rows)) == (
        1,
        {format_source_name(1), format_source_name(0)},
    )
    assert "answers, but is not current" in outcome.err
    assert "up to date" not in outcome.out


@pytest.mark.usefixtures("empty_catalog")
async def test_download_works_inside_running_event_loop(data_host, db, fetch_rows):
    assert asyncio.get_running_loop()
    jobs.download(str(db), "listenbrainz", days=1)
    assert fetch_source_names(fetch_rows) == {format_source_name(1)}
