"""The settings of `opboard.yml`."""

from opboard.settings.load import load_config
from opboard.settings.schema import Settings

__all__ = ["Settings", "load_config"]
