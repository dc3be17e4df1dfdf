"""Moved to `agent.sensing.front.gate`."""

from agent.sensing.front.gate import BAD_TIMES as BAD_TIMES
