"""What `collect` wrote down about a folder, and how it meets the flags."""

from pathlib import Path

import msgspec

from opboard.errors import InputError
from opboard.records import MANIFEST_NAME, Manifest, Origin


def load_manifest(folder: Path) -> Manifest | None:
    """The manifest at the top of the folder, if any. One further down could be anybody's."""
    path = folder / MANIFEST_NAME
    if not path.is_file():
        return None
    try:
        return msgspec.json.decode(path.read_bytes(), type=Manifest)
    except (OSError, UnicodeError, msgspec.MsgspecError) as error:
        raise InputError(f"{path} cannot be read ({error}); collect the run again.") from error


def overlay(below: Origin, above: Origin) -> Origin:
    """`below`, with whatever `above` declares."""
    return msgspec.structs.replace(below, **msgspec.to_builtins(above))
