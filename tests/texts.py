"""Strategies for text that is nearly YAML, or nearly Markdown. `--hypothesis-profile long` fuzzes at length."""

from hypothesis import strategies as st


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=30).map("".join)


YAML = made_of(
    *("name", "description", ": ", ":", "\n", "  ", "\t", "- ", "[", "]", "{", "}", "'", '"', "\\"),
    *("&a ", "*a", "|", ">-", " #", "<<", "!!x ", "? ", "---"),
)
MARKDOWN = made_of(
    *("\n", "\n\n", "# ", "> ", "- ", "1. ", "    ", "```", "`", "*", "**", "~~"),
    *("[", "]", "](", ")", "![", "]: ", "[^", "|", "\n|-|\n", "[!NOTE]", "[x] ", "@a", "#1", "{{"),
    *("<", ">", "<script>", "<!--", "-->", '"', " onx=", "&#60;", "javascript:", "https://a", "\u202e"),
)
