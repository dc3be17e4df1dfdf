"""From plain English to words, and to what is worth a gesture."""
