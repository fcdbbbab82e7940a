"""What cast declares."""

from ..agent import Agent, ManualSwitch
from .listing import FOLDERS, CastOptions, listing

AGENT = Agent(
    id="cast",
    title="cast",
    version="0.22.8, by its manual",
    evidence="documented",
    folders=FOLDERS,
    options=CastOptions,
    listing=listing,
    surroundings="cast's own instructions come before this block, and its built-in and personal skills are sorted into it.",
    assumptions=(
        "Built-in and personal skills share the budget only as far as `other_skills` says, with names of ten letters.",
        "Names are sorted as in the en-US locale.",
    ),
    manual=ManualSwitch("disable-model-invocation: true"),
    follows_links=False,  # by its manual
    signs=(".cast",),
    folder_options=("extra_paths", "global_paths"),
)
