"""Videos for the page to read, and a way to see what it sends of them."""

import json

SPY = """
  window.sent = [];
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) { window.sent.push(data); send.call(this, data); };"""
# For tests of what surrounds the models, which take seconds to load. These workers find nobody in any picture.
WITHOUT_MODELS = """
  window.Worker = class {
    postMessage() { setTimeout(() => this.onmessage({ data: {} })); }
    terminate() {}
  };"""
PICTURE_TIMES = [i / 12 for i in range(12)]
NOSE = (148, 67)  # where the signer's is, in pixels


def poses_of(sent):
    return [message for message in map(json.loads, sent) if message["type"] == "pose"]


def signer(ffmpeg, shared, name="signer.mp4", look="null"):
    """Someone who faces the camera, with a picture at each of `PICTURE_TIMES`. `look` is a filter of ffmpeg."""
    source = ["-i", shared / "captures/webcam/book.mkv", "-frames:v", str(len(PICTURE_TIMES)), "-an"]
    return ffmpeg(name, *source, "-vf", f"fps=12,scale=320:-2,{look}", "-pix_fmt", "yuv420p")


def turned(ffmpeg, video):
    """The same pictures as a phone stores them: on their side, with a tag that sets them upright."""
    sideways = ffmpeg("sideways.mp4", "-i", video, "-vf", "transpose=clock", "-crf", "12")
    data = sideways.read_bytes()
    one, minus_one = 0x10000.to_bytes(4), 0xFFFF0000.to_bytes(4)
    identity, quarter_turn = one + bytes(12) + one, bytes(4) + minus_one + bytes(4) + one + bytes(4)
    header = data.rindex(b"tkhd")  # ffmpeg's option for the tag differs between its versions
    path = sideways.with_name("turned.mp4")
    path.write_bytes(data[:header] + data[header:].replace(identity, quarter_turn, 1))
    return path
