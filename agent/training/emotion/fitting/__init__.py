"""Fitting each part of an emotion model."""
