"""Synthetic versions of the files that `playrec setup` downloads, at real size and noise."""
