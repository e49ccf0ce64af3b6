"""Runs every fake server on one background thread, and points playrec's settings at them."""

import asyncio
import json
import threading
import time
from contextlib import contextmanager

import pytest

from tests.fakes.apple import FakeApple
from tests.fakes.deezer import FakeDeezer
from tests.fakes.file_host import FakeFileHost, FakeStorageHost
from tests.fakes.lastfm import FakeLastFm
from tests.fakes.listenbrainz import FakeLabs, FakeListenBrainz
from tests.fakes.reccobeats import FakeReccoBeats
from tests.fakes.server import FakeServer
from tests.fakes.short_links import FakeShortLinks
from tests.fakes.spotify import FakeSpotify
from tests.fakes.spotify_accounts import FakeAccounts
from tests.fakes.spotify_embed import FakeEmbed
from tests.fakes.youtube import FakeYouTube


class Services:
    """The fake servers, and the environment variables that configure playrec for them."""

    def __init__(self, directory, monkeypatch, loop):
        self.accounts = FakeAccounts()
        self.spotify = FakeSpotify(self.accounts)
        self.embed = FakeEmbed(self.spotify)
        self.short_links = FakeShortLinks()
        self.deezer = FakeDeezer()
        self.apple = FakeApple()
        self.youtube = FakeYouTube()
        self.lastfm = FakeLastFm()
        self.listenbrainz = FakeListenBrainz()
        self.labs = FakeLabs()
        self.subsonic = FakeServer()
        self.reccobeats = FakeReccoBeats()
        self.files = FakeFileHost()
        self.storage = FakeStorageHost(self.files)
        # Belongs to no service, so no request may ever reach it.
        self.untrusted_host = FakeServer()
        self.token_file = directory / "spotify-token.json"
        self._monkeypatch, self._loop = monkeypatch, loop
        self.running_fakes = []

    def start(self, fake):
        asyncio.run_coroutine_threadsafe(fake.start(), self._loop).result()
        self.running_fakes.append(fake)
        return fake

    def set_environment(self, **settings):
        """Set a PLAYREC_ environment variable for each of `settings`."""
        for name, value in settings.items():
            self._monkeypatch.setenv(f"PLAYREC_{name.upper()}", str(value))

    def sign_in(self, days_ago=0):
        """Write the token file of a `playrec spotify login` that ran `days_ago`."""
        grant = self.accounts.issue_token("user", refresh=True)
        token_data = {
            "client_id": self.accounts.client_id,
            "signed_in_at": time.time() - days_ago * 86400,
            "refresh_token": grant["refresh_token"],
            "access_token": grant["access_token"],
            "scope": grant["scope"],
            "renew_at": time.time() + 3600 - days_ago * 86400,
        }
        self.token_file.write_text(json.dumps(token_data))

    def use_client_credentials(self):
        self.set_environment(
            spotify_client_id=self.accounts.client_id,
            spotify_client_secret=self.accounts.client_secret,
        )

    def use_keys(self):
        self.set_environment(
            youtube_api_key=self.youtube.key,
            lastfm_api_key=self.lastfm.key,
            listenbrainz_token=self.listenbrainz.token,
        )

    def set_default_environment(self):
        self._monkeypatch.setenv("no_proxy", "127.0.0.1")
        self.set_environment(
            # Blank, since an empty value would let a developer's .env file through.
            spotify_client_id=" ",
            spotify_client_secret=" ",
            youtube_api_key=" ",
            lastfm_api_key=" ",
            listenbrainz_token=" ",
            subsonic_url=" ",
            jellyfin_url=" ",
            contact="operator@example.test",
            spotify_embed=False,
            spotify_token_file=self.token_file,
            spotify_api_url=f"{self.spotify.url}/v1",
            spotify_accounts_url=self.accounts.url,
            spotify_embed_url=f"{self.embed.url}/embed",
            short_link_url=f"{self.short_links.url}/{{host}}",
            deezer_api_url=self.deezer.url,
            apple_lookup_url=f"{self.apple.url}/lookup",
            youtube_api_url=f"{self.youtube.url}/youtube/v3",
            youtube_oembed_url=f"{self.youtube.url}/oembed",
            lastfm_api_url=f"{self.lastfm.url}/2.0",
            listenbrainz_api_url=f"{self.listenbrainz.url}/1",
            listenbrainz_labs_url=self.labs.url,
            listenbrainz_interval=0,
            reccobeats_url=f"{self.reccobeats.url}/v1",
            reccobeats_interval=0,
            listenbrainz_dumps_url=f"{self.files.url}/listenbrainz",
            nowplaying_url=f"{self.files.url}/record/spotify_playlists.zip",
            tidytuesday_url=f"{self.files.url}/raw/spotify_songs.csv",
        )


@contextmanager
def run_fake_services(directory):
    """Yield running Services, with no token in `directory`, no API key and no embed route."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    with pytest.MonkeyPatch.context() as monkeypatch:
        services = Services(directory, monkeypatch, loop)
        fakes = [fake for fake in vars(services).values() if isinstance(fake, FakeServer)]
        thread.start()
        for fake in fakes:
            services.start(fake)
        services.set_default_environment()
        try:
            yield services
        finally:
            for fake in services.running_fakes:
                asyncio.run_coroutine_threadsafe(fake.stop(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()
