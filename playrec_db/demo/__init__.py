"""The demo catalog: real songs in simulated playlists."""
