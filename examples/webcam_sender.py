"""Sends the person in front of a webcam to `gesture-agent run`, as MediaPipe's untouched world landmarks.

    pip install mediapipe msgpack pyzmq
    python webcam_sender.py pose_landmarker_full.task

The model file is listed at https://ai.google.dev/edge/mediapipe/solutions/vision/pose_landmarker.
"""

import argparse
import contextlib
import time
from pathlib import Path

try:
    import cv2
    import mediapipe as mp
    import msgpack
    import zmq
except ImportError as error:
    raise SystemExit(f"{error}: run `pip install mediapipe msgpack pyzmq`") from None

MODELS = "https://ai.google.dev/edge/mediapipe/solutions/vision/pose_landmarker"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a MediaPipe pose landmarker .task file")
    parser.add_argument("--camera", default="0", help="a camera's number, or a video file")
    parser.add_argument("--to", default="tcp://127.0.0.1:5555", help="the endpoint to bind")
    parser.add_argument("--subject", default="user")
    args = parser.parse_args()

    try:
        base = mp.tasks.BaseOptions(model_asset_path=str(Path(args.model).resolve(strict=True)))
        options = mp.tasks.vision.PoseLandmarkerOptions(base, running_mode=mp.tasks.vision.RunningMode.VIDEO)
        model = mp.tasks.vision.PoseLandmarker.create_from_options(options)
    except (OSError, RuntimeError, ValueError) as error:
        parser.error(f"cannot load the model {args.model} ({error}): download a .task file from {MODELS}")
    live = args.camera.isdigit()
    camera = cv2.VideoCapture(int(args.camera) if live else args.camera)
    if not camera.isOpened():
        parser.error(f"cannot open the camera {args.camera}: choose another with --camera")
    with zmq.Context().socket(zmq.PUB) as socket, model:
        try:
            socket.bind(args.to)
        except zmq.ZMQError as error:
            parser.error(f"cannot open {args.to} ({error}): stop the other sender, or choose another with --to")
        start, milliseconds = time.perf_counter(), -1
        while (picture := camera.read()[1]) is not None:
            t = time.perf_counter() - start if live else camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time.sleep(max(start + t - time.perf_counter(), 0))  # a file plays no faster than real time
            milliseconds = max(round(1000 * t), milliseconds + 1)  # MediaPipe refuses a time that does not advance
            # Do not flip the picture into a selfie: that would swap the person's left and right.
            image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            for pose in model.detect_for_video(image, milliseconds).pose_world_landmarks:
                points = [[point.x, point.y, point.z, point.visibility] for point in pose]
                frame = {"subject": args.subject, "t": t, "layout": "mediapipe", "points": points}
                socket.send_multipart([b"frame", msgpack.packb(frame)])


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
