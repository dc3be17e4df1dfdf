"""Makes a Blender scene of a baked clip, with its sound, a camera and a light, and saves it beside the clip.

Run it as `blender --background --python blender_scene.py -- clip.glb`, or with a Python that has the package `bpy`.
"""

import math
import sys
from pathlib import Path

import bpy

clip = Path(sys.argv[-1]).resolve()
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 30  # before the import, which turns the clip's seconds into frames
bpy.ops.import_scene.gltf(filepath=str(clip))

# Blender starts with a file's first animation. Ours is the last, and is numbered if the character was baked before.
baked = [action.name for action in bpy.data.actions if action.name.startswith("gesture-agent")]
name = max(baked, key=lambda name: (len(name), name))
for part in (*bpy.data.objects, *bpy.data.shape_keys):
    if part.animation_data and (track := part.animation_data.nla_tracks.get(name)):
        part.animation_data.action = track.strips[0].action
        part.animation_data.action_slot = track.strips[0].action_slot

scene.frame_start = 0  # the clip's time 0
scene.frame_end = math.ceil(bpy.data.actions[name].frame_range[1])
if (sound := clip.with_suffix(".wav")).exists():
    scene.sequence_editor_create().strips.new_sound("voice", str(sound), channel=1, frame_start=0)
    scene.sync_mode = "AUDIO_SYNC"

bpy.ops.object.camera_add(location=(0, -2.6, 1.35), rotation=(math.radians(90), 0, 0))
scene.camera = bpy.context.object
bpy.ops.object.light_add(type="SUN", rotation=(math.radians(65), 0, math.radians(-20)))
bpy.context.object.data.energy = 4
scene.render.image_settings.media_type = "VIDEO"
scene.render.ffmpeg.format, scene.render.ffmpeg.audio_codec = "MPEG4", "AAC"
scene.render.filepath = str(clip.with_suffix(".mp4"))
bpy.ops.wm.save_as_mainfile(filepath=str(clip.with_suffix(".blend")))
