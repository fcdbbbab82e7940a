"""What JupyterLite AI declares."""

from ..agent import Agent
from .listing import FOLDERS, JupyterOptions, listing

AGENT = Agent(
    id="jupyterlite",
    title="JupyterLite AI",
    version="0.20.1",
    evidence="recorded",
    folders=FOLDERS,
    signs=("_agents", "jupyter-lite.json", "jupyter_lite_config.json"),
    options=JupyterOptions,
    listing=listing,
    surroundings="A fixed introduction comes before this text. Both are sent only when tools are enabled.",
    assumptions=(
        "Of two namesakes in one folder the first by code point wins. In truth the file system decides.",
        "A registered skill beats a file of the same name.",
        "Names are sorted as in the en-US locale.",
    ),
)
