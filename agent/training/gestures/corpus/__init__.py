"""Reading a gesture corpus: `reading` gives rows from a table or from ELAN, and `encoding` makes them `cases`."""
