"""The request pipeline, from a resolved request to an answer. Start at pipeline.py."""
