"""Sends the person in front of a webcam to `gesture-agent run`, as MediaPipe's world landmarks and face mesh.

    pip install mediapipe==0.10.21 msgpack pyzmq
    python webcam_sender.py

That version of MediaPipe holds its models and runs offline. Later ones say that they send usage metrics to Google.
"""

import argparse
import contextlib
import time

try:
    import cv2
    import msgpack
    import zmq
    from mediapipe.python.solutions.face_mesh import FaceMesh
    from mediapipe.python.solutions.pose import Pose
except ImportError as error:
    raise SystemExit(f"{error}: run `pip install mediapipe==0.10.21 msgpack pyzmq`") from None


def read_person(picture, pose: Pose, mesh: FaceMesh) -> dict:
    """The fields of a frame, or none if nobody is in the picture."""
    # Do not flip the picture into a selfie: that would swap the person's left and right.
    image = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)
    height, width = image.shape[:2]
    fields = {}
    if body := pose.process(image).pose_world_landmarks:
        fields["layout"] = "mediapipe"
        fields["points"] = [[point.x, point.y, point.z, point.visibility] for point in body.landmark]
    if faces := mesh.process(image).multi_face_landmarks:
        fields["face_points"] = [[point.x * width, point.y * height, point.z * width] for point in faces[0].landmark]
    return fields


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--camera", default="0", help="a camera's number, or a video file")
    parser.add_argument("--to", default="tcp://127.0.0.1:5555", help="the endpoint to bind")
    parser.add_argument("--subject", default="user")
    args = parser.parse_args()

    live = args.camera.isdigit()
    camera = cv2.VideoCapture(int(args.camera) if live else args.camera)
    if not camera.isOpened():
        parser.error(f"cannot open the camera {args.camera}: choose another with --camera")
    with zmq.Context().socket(zmq.PUB) as socket, Pose() as pose, FaceMesh() as mesh:
        try:
            socket.bind(args.to)
        except zmq.ZMQError as error:
            parser.error(f"cannot open {args.to} ({error}): stop the other sender, or choose another with --to")
        start = time.perf_counter()
        while (picture := camera.read()[1]) is not None:
            t = time.perf_counter() - start if live else camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time.sleep(max(start + t - time.perf_counter(), 0))  # a file plays no faster than real time
            if fields := read_person(picture, pose, mesh):
                socket.send_multipart([b"frame", msgpack.packb({"subject": args.subject, "t": t, **fields})])


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
