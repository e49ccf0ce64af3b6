"""Turns text, links and files into a request, and resolves its names to catalog ids."""
