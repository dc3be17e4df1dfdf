"""Run by Blender's Python: imports files, and writes where it finds some bones and the lips.

Usage: python blender_probe.py ANSWER.json '{"times": [...], "bones": [...]}' FILE...
"""

import json
import runpy
import sys
from pathlib import Path

import bpy

EXAMPLE = Path(__file__).parents[2] / "examples/blender_scene.py"


def probe(file, times, bones):
    if file.endswith(".bvh"):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_anim.bvh(filepath=file, global_scale=0.01, frame_start=0, update_scene_fps=True)
    else:
        sys.argv[1:] = [file]
        runpy.run_path(str(EXAMPLE))
    scene = bpy.context.scene
    armature = next(thing for thing in scene.objects if thing.type == "ARMATURE")
    faces = [thing for thing in scene.objects if thing.type == "MESH" and thing.data.shape_keys]
    found = {}
    for time in times:
        frame, part = divmod(time * scene.render.fps / scene.render.fps_base, 1)
        scene.frame_set(int(frame), subframe=part)
        for name in set(bones) & set(armature.pose.bones.keys()):
            for end in ("head", "tail"):
                x, y, z = armature.matrix_world @ getattr(armature.pose.bones[name], end)
                found.setdefault(f"{name} {end}", []).append((x, z, -y))  # Blender has Z up
        for face in faces:
            for key in face.data.shape_keys.key_blocks:
                found.setdefault(f"{face.data.name} {key.name}", []).append(key.value)
    return found


if __name__ == "__main__":
    answer, question, *files = sys.argv[1:]
    Path(answer).write_text(json.dumps([probe(file, **json.loads(question)) for file in files]))
