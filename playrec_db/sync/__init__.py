"""Copies a music server's library into the catalog, and writes mixes to the server."""
