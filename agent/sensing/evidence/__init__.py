"""Scores pooled over time, corrected for one person, and the label that they justify."""
