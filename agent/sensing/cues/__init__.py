"""Finds what anyone could check by eye within a second: waves, nods, smiles, and how much someone moves."""
