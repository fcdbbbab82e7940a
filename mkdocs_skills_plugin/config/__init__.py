"""The plugin's options, and how they are read from mkdocs.yml."""

from .mkdocs_yml import find_config, plugin_settings, read_config
from .settings import MountOption, Options, Settings, Setup, Source
from .validation import convert

__all__ = [
    "MountOption",
    "Options",
    "Settings",
    "Setup",
    "Source",
    "convert",
    "find_config",
    "plugin_settings",
    "read_config",
]
