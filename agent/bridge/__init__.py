"""Subscribers that drive an animation engine, each in a process of its own."""
