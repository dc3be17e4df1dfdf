"""Importing this loads the agent and its kernels. The fork server of forked.py does so once."""

import agent.live.agent  # noqa: F401
from agent.cli.main import build_app
from agent.performer import rehearse
from agent.sensing.model import EmotionModel

build_app()
rehearse(EmotionModel.load(None))
