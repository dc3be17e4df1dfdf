"""The scorers of models in format 1, which open unchanged. Nothing trains them any more.

`read_scorers` is all that the rest of sensing knows of them.
"""

from agent.sensing.released.reading import read_scorers as read_scorers
