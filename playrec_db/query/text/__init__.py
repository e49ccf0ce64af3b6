"""Interprets typed phrases: tokens, entity linking, intent and themes."""
