"""Scores for titles, boundaries and vectors, and the reports that show them."""
