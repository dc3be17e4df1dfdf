"""The agent's own body: its proportions, and how its arms reach."""
