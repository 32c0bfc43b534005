"""Keep compiled templates between builds, as compiling takes longer than rendering a small site."""

from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket


class _Cache(jinja2.FileSystemBytecodeCache):
    """Jinja's own, in a private temporary folder. A full disk or damage costs only time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # unpickling can raise anything
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def compiled_templates(kind: str) -> jinja2.BytecodeCache | None:
    """The cache of one `kind` of environment, or None if there is no safe folder for it.

    Jinja checks a template's text, but not the environment's options. This package sets those.
    """
    code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
    options = sha256(code + jinja2.__version__.encode()).hexdigest()[:12]
    try:
        return _Cache(pattern=f"opboard-{kind}-{options}-%s.cache")
    except (OSError, RuntimeError):
        return None
