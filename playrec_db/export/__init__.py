"""File exports: one list, many lists in bulk, or a challenge submission."""
