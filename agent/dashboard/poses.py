"""Passes on the poses that a page finds in the pictures of its camera or of a video."""

import time

from agent.dashboard.page_messages import POSE_POINTS, Pose
from agent.dashboard.takes import Take
from agent.errors import UserError
from agent.messages.frame import Frame
from agent.messages.wire import pack
from agent.streams.zeromq import Socket, send

MAX_POSES_PER_S = 120
END_STEP_S = 1 / 30  # from a video's last picture to the frame that ends it


class PoseRelay:
    """Passes one page's poses to the agent as frames, up to a limit on their rate."""

    def __init__(self, take: Take, sender: Socket) -> None:
        self.take, self._sender = take, sender
        self._second = self._poses = 0
        self._latest_t: float | None = None

    def add(self, pose: Pose) -> None:
        if len(pose.points) not in (0, POSE_POINTS):
            raise UserError(f"a pose has {POSE_POINTS} points or none, not {len(pose.points)}")
        if self._is_within_rate() and self.take.state == "playing":
            self._latest_t = pose.t
            self._send(pose, recorded=self.take.kind == "video")

    def close(self) -> None:
        """Tells the agent that nobody is in view any more, since it would wait long for a video's next picture."""
        if self._latest_t is not None:
            self._send(Pose(self._latest_t + END_STEP_S, []), recorded=False)

    def _send(self, pose: Pose, recorded: bool) -> None:
        frame = Frame(subject=self.take.subject, t=pose.t, layout="mediapipe", recorded=recorded or None)
        frame.points = [list(point) for point in pose.points]
        frame.face_points = list(pose.face_points) if pose.face_points else None
        send(self._sender, [b"frame"], pack(frame))

    def _is_within_rate(self) -> bool:
        second = int(time.monotonic())
        if second != self._second:
            self._second, self._poses = second, 0
        self._poses += 1
        if self._poses == MAX_POSES_PER_S + 1:
            raise UserError(f"the page sends more than {MAX_POSES_PER_S} poses a second, so some are dropped")
        return self._poses <= MAX_POSES_PER_S
