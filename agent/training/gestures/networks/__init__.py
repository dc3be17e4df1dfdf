"""Showing a network, and exchanging it with other programs as HUGIN .net and BIF files."""
