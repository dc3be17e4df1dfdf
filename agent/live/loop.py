"""The former home of `agent.loop`."""

from agent.loop import exit_on_signal, run_until_stopped

__all__ = ["exit_on_signal", "run_until_stopped"]
