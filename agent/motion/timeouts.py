"""Every timeout by which people come and go, in seconds and in order.

Time passes on the frames' own clock while frames arrive, and on the agent's ticks while they do not.
"""

GAP_S = 0.35  # frames further apart than this are not interpolated
ARRIVED_S = 0.4  # someone who has been seen for this long has arrived
FACE_HELD_S = 0.5  # a face may come with only some frames, so each stands for this long
LOST_S = 0.5  # frames that show nobody for this long mean that tracking is lost
NAME_HELD_S = 0.5  # a body that has been silent for longer gives up its name to a new one
STALL_S = 1.0  # no frames at all for this long mean that tracking is lost
NOBODY_S = 2.0  # after longer than this unseen, someone else may be there, so the evidence starts afresh
LEFT_S = 3.0  # someone who has been unseen for longer than this has left
ABSENT_S = 30.0  # after this long without a frame, a subject is forgotten
PAUSED_S = 600.0  # a video is timed by its own clock alone, unless it sends nothing for this long
