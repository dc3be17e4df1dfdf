"""A dialogue manager that words its directions to suit the agent's stance.

Start `gesture-agent demo`, then: python examples/dialogue_manager.py [PUBLISH REQUESTS]
"""

import sys

from agent import Client, Strategy

OPENINGS = {"calming": "Take your time.", "gentle": "Here is a tip.", "lively": "You will love this!"}
DIRECTIONS = "Look for a tall tower, and turn left at the round window."


def main(publish: str = "tcp://127.0.0.1:5556", requests: str = "tcp://127.0.0.1:5557") -> None:
    with Client("strategy", publish=publish, requests=requests) as client, Client("finished", publish=publish) as ends:
        print("waiting for the agent to change its stance", flush=True)
        while isinstance(change := client.newest(), Strategy):  # what changed while it spoke is old news
            text = f"{OPENINGS.get(change.stance, 'Hello.')} {DIRECTIONS}"
            performance = client.say(text, subject=change.subject)
            print(f"[{performance.stance}] {text}", [gesture.name for gesture in performance.gestures], flush=True)
            next(finished for finished in ends if finished.id == performance.id)


if __name__ == "__main__":
    main(*sys.argv[1:])
