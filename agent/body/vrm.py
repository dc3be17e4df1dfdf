"""`read_vrm` is a documented name of `agent.body.avatar.read_avatar`."""

from agent.body.avatar import read_avatar

read_vrm = read_avatar
