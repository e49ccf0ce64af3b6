"""The scoring methods. In each package, score.py serves requests and train.py builds the model."""
