"""Readers that turn files and links into track references. They do not access the catalog."""
