"""The settings of `opboard.yml`. `schema` lists them, and `yaml_file` reads them."""

from pathlib import Path

from msgspec.structs import replace

from opboard.settings.schema import PATH_KEYS, Settings
from opboard.settings.yaml_file import load_yaml
from opboard.watched import watch

__all__ = ["Settings", "load_settings"]

_NAMES = ("opboard.yml", "opboard.yaml")


def load_settings(path: Path | None = None) -> Settings:
    """The settings in `path`, else in `./opboard.yml`, else the defaults."""
    path = path or next((one for one in map(Path, _NAMES) if watch(one).exists()), None)
    if path is None:
        return Settings()
    settings = load_yaml(watch(path), Settings)
    paths = {key: str(path.parent / getattr(settings, key)) for key in PATH_KEYS}
    return replace(settings, **paths)
