"""The poses that a page finds in its camera's pictures, or in a video's."""

import time

from agent.dashboard.orders import POSE_POINTS, Pose
from agent.dashboard.takes import Take
from agent.errors import UserError
from agent.messages.frame import Frame, TrackerPoint
from agent.messages.wire import pack
from agent.streams.zeromq import Socket, send

MAX_POSES_PER_S = 120
EMPTY_S = 1.0  # how long a camera's empty pictures are passed on; without them the agent forgets whoever has left


class PoseRelay:
    """Passes one page's poses to the agent as frames, up to a limit on their rate."""

    def __init__(self, take: Take, sender: Socket) -> None:
        self.take, self._sender = take, sender
        self._second = self._poses = 0
        self._empty_since: float | None = None

    def add(self, pose: Pose) -> None:
        if len(pose.points) not in (0, POSE_POINTS):
            raise UserError(f"a pose has {POSE_POINTS} points or none, not {len(pose.points)}")
        if self._is_within_rate() and self.take.state == "playing" and not self._is_deserted(pose):
            points: list[TrackerPoint] = [list(point) for point in pose.points]
            frame = Frame(subject=self.take.subject, t=pose.t, layout="mediapipe", points=points)
            send(self._sender, [b"frame"], pack(frame))

    def _is_deserted(self, pose: Pose) -> bool:
        if pose.points or self.take.kind != "camera":
            self._empty_since = None
            return False
        if self._empty_since is None:
            self._empty_since = pose.t
        return pose.t - self._empty_since > EMPTY_S

    def _is_within_rate(self) -> bool:
        second = int(time.monotonic())
        if second != self._second:
            self._second, self._poses = second, 0
        self._poses += 1
        if self._poses == MAX_POSES_PER_S + 1:
            raise UserError(f"the page sends more than {MAX_POSES_PER_S} poses a second, so some are dropped")
        return self._poses <= MAX_POSES_PER_S
