"""The scorers of models in format 1, which open unchanged. Nothing trains them any more."""
