"""Exchanging networks with other programs, as HUGIN .net and BIF files."""
