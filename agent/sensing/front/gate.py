"""The names that `judge` and `timeouts` now hold."""

from agent.motion.timeouts import GAP_S as GAP_S
from agent.sensing.judge.judge import BAD_TIMES as BAD_TIMES
from agent.sensing.judge.judge import BROKEN as BROKEN
