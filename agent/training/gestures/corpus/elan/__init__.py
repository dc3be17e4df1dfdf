"""ELAN as a corpus: `eaf` and `export` read the tiers, `rows` maps them to rows, and `starter` drafts a mapping."""
