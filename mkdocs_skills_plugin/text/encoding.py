"""Between bytes and text."""

MARKDOWN = (".md", ".markdown")


def encodable(text: str) -> str:
    """Half a surrogate pair becomes U+FFFD, as it does when a JavaScript string is sent."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def is_binary(path: str, data: bytes) -> bool:
    """Markdown never is: an agent reads on past a NUL, so one must not hide the rest from a reviewer."""
    return b"\0" in data[:8000] and not path.lower().endswith(MARKDOWN)


def decode(data: bytes) -> str:
    """A file's text as a person sees it, whatever its line ends and byte order mark."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
