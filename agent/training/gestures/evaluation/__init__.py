"""Scoring the learners and the rules on a corpus, and showing the results."""
