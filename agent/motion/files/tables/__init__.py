"""Text tables of points: TRC, and CSV as trackers and people's own scripts save it.

`headers` finds the `columns`, `records` reads the `cells` below them, `grouping` sorts those into each person's frames,
`clock` times the frames, and `reading` makes motion of them.
"""
