"""Implicit-feedback matrix factorization over songs, artists and title words."""
