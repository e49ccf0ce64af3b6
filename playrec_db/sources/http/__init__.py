"""The HTTP client, batched lookups and file downloads."""
