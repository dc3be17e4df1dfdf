"""Turns frames into cues, segments and emotion, after Yang & Narayanan 2016."""
