"""The learned tagger, which decides which spans of a text are names."""
