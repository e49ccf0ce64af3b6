"""Trains the name tagger that is shipped with playrec. docs/typing.md has the command."""
