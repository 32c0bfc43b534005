"""The settings of `opboard.yml`."""

from opboard.settings.load import load_config
from opboard.settings.schema import Config

__all__ = ["Config", "load_config"]
