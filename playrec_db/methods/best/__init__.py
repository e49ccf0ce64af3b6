"""A two-stage recommender: candidate generation, then a gradient-boosted ranker."""
