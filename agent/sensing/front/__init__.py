"""The stages that need no model: source frames to signals at 60 fps, and what the person is doing."""
