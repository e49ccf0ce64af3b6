"""Moods, and the models that are trained on audio features."""
