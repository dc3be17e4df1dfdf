"""Sensing and planning inside your own process, with no sockets: python examples/embedded.py FILE.bvh"""

import sys
from pathlib import Path

from agent import Emotion, Planner, Referent, Request, Sensor, export, read_bvh

if len(sys.argv) != 2:
    sys.exit(__doc__)

messages = Sensor().feed(read_bvh(Path(sys.argv[1])))
for emotion in [message for message in messages if isinstance(message, Emotion)][-1:]:
    print(f"after {emotion.t:.1f} s:", emotion.label or "not sure", emotion.probabilities)

gesture = Planner().plan(Request(text="a round window", referent=Referent(shape="round2d"), speaker="builder"))
print(*export([gesture], "bml"), end="")
