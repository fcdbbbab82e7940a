"""The plugin's options, read from a mkdocs.yml for the commands.

MkDocs' own loader runs `!!python` tags. In a pull request that file is a stranger's, so this one leaves them unread.
"""

from pathlib import Path
from typing import Any

import yaml
from mergedeep import merge
from yaml_env_tag import construct_env_tag

from .errors import SkillsError
from .settings import Settings, convert


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("!ENV", construct_env_tag)
_Loader.add_multi_constructor("", lambda *_: None)


def find_config(folder: Path) -> Path | None:
    return next((path for name in ("mkdocs.yml", "mkdocs.yaml") if (path := folder / name).is_file()), None)


def read_config(path: Path, children: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in children:
        raise SkillsError(f"{path.name} inherits from itself. Mend its INHERIT.")
    try:
        config = yaml.load(path.read_bytes(), _Loader) or {}
    except (OSError, RecursionError, ValueError, yaml.YAMLError) as error:
        raise SkillsError(f"{path.name} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict):
        raise SkillsError(f"{path.name} must hold keys and values, such as `plugins: [skills]`.")
    if inherited := config.pop("INHERIT", None):
        return dict(merge(read_config(path.parent / str(inherited), (*children, path.resolve())), config))
    return config


def plugin_settings(config: dict[str, Any]) -> Settings | None:
    """None if the site does not use the plugin."""
    plugins = config.get("plugins")
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        if plugin == "skills":
            return Settings()
        if isinstance(plugin, dict) and "skills" in plugin:
            return convert(plugin["skills"] or {}, Settings, "The skills plugin")
    return None
