"""Decides which frames are usable, and names what is wrong with the others."""
