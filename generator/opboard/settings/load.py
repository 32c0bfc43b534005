"""Read `opboard.yml`."""

from pathlib import Path

from msgspec.structs import replace

from opboard.settings.schema import PATH_KEYS, Config
from opboard.settings.yaml_file import load_yaml

_NAMES = ("opboard.yml", "opboard.yaml")


def load_config(path: Path | None = None) -> Config:
    """The settings in `path`, else in `./opboard.yml`, else the defaults."""
    path = path or next(filter(Path.exists, map(Path, _NAMES)), None)
    if path is None:
        return Config()
    config = load_yaml(path, Config)
    paths = {key: str(path.parent / getattr(config, key)) for key in PATH_KEYS}
    return replace(config, **paths)
