"""Finding and reading the ELAN files at a path."""

from collections.abc import Iterator
from pathlib import Path

from agent.errors import UserError
from agent.training.gestures.corpus.elan.annotations import Document
from agent.training.gestures.corpus.elan.eaf import read_eaf
from agent.training.gestures.corpus.elan.export import is_export, read_export


def is_elan(path: Path) -> bool:
    """Says whether the path is an ELAN corpus. Any folder counts, since no other corpus comes as one."""
    return path.is_dir() or _is_eaf(path) or is_export(path)


def read_documents(path: Path) -> Iterator[Document]:
    """Yields the documents. A folder's exports are read only if it has no .eaf file, since they would repeat those."""
    files = [path]
    if path.is_dir():
        visible = sorted(file for file in path.rglob("[!.]*") if file.is_file())  # macOS leaves `._NAME.eaf` around
        files = list(filter(_is_eaf, visible)) or list(filter(is_export, visible))
    if not files:
        raise UserError(f"{path} holds no .eaf file: give a CSV table, an ELAN file or a folder of ELAN files")
    for file in files:
        yield from [read_eaf(file)] if _is_eaf(file) else read_export(file)


def _is_eaf(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"
