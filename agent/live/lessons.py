"""What people have taught, kept between runs in the folder of `--people`."""

import hashlib
import re
from pathlib import Path

from agent.errors import UserError
from agent.files import naming, write_whole
from agent.messages.wire import MAX_OUTPUT_BYTES


class LessonFolder:
    """One file for each subject. A subject is the same in any letter case, as it is in a request."""

    def __init__(self, folder: Path) -> None:
        with naming(folder, "write"):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder
        self._set_aside: set[Path] = set()

    def load(self, subject: str) -> bytes | None:
        path = self._path(subject)
        if path in self._set_aside or not path.exists():
            return None
        try:
            with naming(path, "read"), path.open("rb") as file:
                return file.read(MAX_OUTPUT_BYTES // 2)  # far more than any lessons, and little enough for a recording
        except UserError:
            self._set_aside.add(path)  # so that new lessons do not replace it
            raise

    def save(self, subject: str, lessons: bytes) -> None:
        """Lessons that were set aside are kept under another name."""
        path = self._path(subject)
        if path in self._set_aside and path.exists():
            with naming(path, "write"):
                path.replace(path.with_suffix(f".{path.stat().st_mtime_ns}.old"))
        write_whole(path, lessons)
        self._set_aside.discard(path)

    def set_aside(self, subject: str) -> None:
        """Do not use what is stored of this subject again in this run."""
        if (path := self._path(subject)).exists():
            self._set_aside.add(path)

    def _path(self, subject: str) -> Path:
        """Readable, and safe on every file system whatever the name."""
        name = subject.casefold()
        digest = hashlib.sha256(name.encode()).hexdigest()[:12]
        return self._folder / f"{re.sub('[^a-z0-9]+', '_', name)[:32]}-{digest}.lessons"
