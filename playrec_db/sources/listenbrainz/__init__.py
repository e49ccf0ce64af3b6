"""ListenBrainz's public data: daily dumps of listens, and recording metadata."""
