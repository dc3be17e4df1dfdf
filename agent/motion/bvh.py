"""The public names of the BVH reader."""

from agent.motion.files.bvh import Clip, parse_bvh, read_bvh

__all__ = ["Clip", "parse_bvh", "read_bvh"]
