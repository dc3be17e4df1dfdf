"""`read_avatar` under the name that version 0.2.0 documents."""

from agent.body.avatar import parse_avatar, read_avatar
from agent.body.proportions import Body

read_vrm = read_avatar


def parse_vrm(data: bytes) -> Body:
    return parse_avatar(data).body
