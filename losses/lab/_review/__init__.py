"""Fit policies to some rows of saved predictions, and score them on the others."""
