"""Offline evaluation of the methods: split, train, infer and compute metrics."""
