"""From any rig's joints, axes and units to the canonical skeleton."""
