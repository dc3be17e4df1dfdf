"""Model folders.

A folder holds parts (`emotion`, `gestures`, ...), each a `manifest.json` and one `.npz` of plain arrays, and may hold
editable data files. Whatever it lacks comes from the shipped folder. Nothing in it is ever unpickled or run.
"""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from agent.errors import UserError
from agent.files import write_whole

FORMAT_VERSION = 1  # of a part that names no other
MAX_ARRAY_BYTES = 1 << 30

_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE / "trained" if (_PACKAGE / "trained").is_dir() else _PACKAGE.parent / "trained"

Arrays = dict[str, NDArray[Any]]
PartManifest = TypeVar("PartManifest", bound=msgspec.Struct)


class _Header(msgspec.Struct):
    format_version: int
    sha256: str = ""


def find(folder: Path | None, name: str) -> Path:
    """Returns the file `name` in the user's model folder, or else the shipped one."""
    if folder is None:
        return SHIPPED / name
    if not folder.is_dir() or not any((folder / entry.name).exists() for entry in SHIPPED.iterdir()):
        raise UserError(f"{folder} is not a model folder: give --model the --out folder of `gesture-agent train`")
    return folder / name if (folder / name).exists() else SHIPPED / name


def load(
    folder: Path | None, part: str, manifest_type: type[PartManifest], newest: int = FORMAT_VERSION
) -> tuple[PartManifest, Arrays]:
    """Loads one part of a model folder, and checks its arrays against their checksum."""
    directory = find(folder, part)
    try:
        text = (directory / "manifest.json").read_bytes()
        header = msgspec.json.decode(text, type=_Header)
        if header.format_version > newest:
            raise UserError(
                f"{directory} has model format {header.format_version}, newer than the {newest} "
                "that this version reads: upgrade gesture-agent"
            )
        manifest = msgspec.json.decode(text, type=manifest_type)
        data = (directory / _arrays_name(header.sha256)).read_bytes()
        if hashlib.sha256(data).hexdigest() != header.sha256:
            raise ValueError("its arrays do not match their checksum")
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            if sum(entry.file_size for entry in archive.zip.infolist()) > MAX_ARRAY_BYTES:
                raise ValueError(f"its arrays unpack to more than {MAX_ARRAY_BYTES >> 20} MB")
            return manifest, dict(archive)
    except (
        OSError,
        ValueError,
        EOFError,
        MemoryError,
        RecursionError,
        msgspec.DecodeError,
        zipfile.BadZipFile,
    ) as error:
        raise damaged(directory, error) from None


def fingerprint(folder: Path | None) -> str:
    """Returns a hash of all the models and tables that a session would load from the folder."""
    digest = hashlib.sha256()
    for shipped in sorted([*SHIPPED.rglob("*.csv"), *SHIPPED.glob("*.toml"), *SHIPPED.glob("*/manifest.json")]):
        digest.update(find(folder, str(shipped.relative_to(SHIPPED))).read_bytes().replace(b"\r", b""))
    return digest.hexdigest()[:16]


def damaged(directory: Path, cause: object) -> UserError:
    return UserError(f"the model in {directory} is damaged ({cause}): copy it again or retrain it")


def save(
    folder: Path, part: str, manifest: msgspec.Struct, arrays: Mapping[str, NDArray[Any]], version: int = FORMAT_VERSION
) -> None:
    """Writes one part. Renaming the manifest is the commit, so a failure leaves the earlier model whole."""
    buffer = io.BytesIO()
    # Not `allow_pickle=False`, which NumPy before 2.2 would save as one more array. `load` refuses pickles.
    np.savez_compressed(buffer, **dict[str, Any](arrays))
    header = _Header(version, hashlib.sha256(buffer.getvalue()).hexdigest())
    fields = msgspec.to_builtins(header) | msgspec.to_builtins(manifest)
    current = folder / part / _arrays_name(header.sha256)
    write_whole(current, buffer.getvalue())
    write_whole(folder / part / "manifest.json", msgspec.json.format(msgspec.json.encode(fields)) + b"\n")
    for earlier in (folder / part).glob("*arrays-*.npz*"):  # with any draft that a killed process left
        if earlier != current:
            earlier.unlink()


def _arrays_name(sha256: str) -> str:
    return f"arrays-{bytes.fromhex(sha256).hex()[:12]}.npz"
