"""Spotify's settings."""

from pathlib import Path

from playrec_db.sources.services.labs import LabsSettings


class Settings(LabsSettings):
    """The credentials, options and base URLs of Spotify's routes."""

    spotify_client_id: str = ""
    # Optional: with it, albums, artists and tracks are read without a sign-in.
    spotify_client_secret: str = ""
    # By default, in the user's configuration directory.
    spotify_token_file: Path | None = None
    # Disabled by default, because Spotify's terms prohibit scraping.
    spotify_embed: bool = False

    spotify_api_url: str = "https://api.spotify.com/v1"
    spotify_accounts_url: str = "https://accounts.spotify.com"
    spotify_embed_url: str = "https://open.spotify.com/embed"
