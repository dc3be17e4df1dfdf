"""Decides which subjects this process serves."""

import fnmatch
import functools
import re
import zlib
from collections.abc import Callable, Sequence

from agent.errors import UserError
from agent.motion.subject_names import name_key
from agent.streams.names import MAX_NAMES, NameRegistry


def subject_filter(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Each pattern is a name with * and ?, or a shard such as 1/2. With none, everyone passes."""
    shards = []
    for pattern in patterns:
        if match := re.fullmatch(r"(\d{1,6})/(\d{1,6})", pattern):
            shard, total = map(int, match.groups())
            if not 1 <= shard <= total:
                raise UserError(f"--subjects {pattern} is no shard: count from 1, as in 1/2 and 2/2")
            shards.append((shard - 1, total))
    return lambda name: (
        not patterns
        or any(fnmatch.fnmatchcase(name_key(name), name_key(pattern)) for pattern in patterns)
        or any(zlib.crc32(name_key(name).encode()) % total == shard for shard, total in shards)
    )


class Names(NameRegistry):
    """The names of a process that may serve only some of the subjects."""

    def __init__(self, patterns: Sequence[str]) -> None:
        super().__init__()
        self.serves = functools.lru_cache(MAX_NAMES)(subject_filter(patterns))  # it is asked at every frame
