"""The whole loop inside your own process, with no sockets: python examples/embedded.py FILE.bvh"""

import sys

from agent import Emotion, Session, export, read_bvh

if len(sys.argv) != 2:
    sys.exit(__doc__)

session = Session(speaker="builder")
messages = session.handle(read_bvh(sys.argv[1])).published
for emotion in [message for message in messages if isinstance(message, Emotion)][-1:]:
    print(f"after {emotion.t:.1f} s:", emotion.label or "not sure", emotion.probabilities)

request = {"text": "a round window", "referent": {"shape": "round2d"}}
gesture = session.handle(request).reply  # in the stance that their emotion calls for
print(*export([gesture], "bml"), end="")
