"""The catalog's pages and downloads, as MkDocs' own files."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

from .. import site
from ..errors import SkillsError
from ..site.output import OutputFolder
from .messages import plain_errors


class Scratch:
    """A temporary folder, made only if something is put in it."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    def put(self, name: str, content: bytes) -> str:
        self._folder = self._folder or TemporaryDirectory()
        path = Path(self._folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return str(path)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()


class _Generated(File):
    def __init__(self, name: str, config: MkDocsConfig, scratch: Scratch, inclusion: InclusionLevel) -> None:
        super().__init__(name, None, config.site_dir, config.use_directory_urls, inclusion=inclusion)
        self.generated_by = "skills"
        self._scratch = scratch

    @cached_property
    def abs_src_path(self) -> str:
        """Many plugins take it that every file is on disk, so it is put there when one of them asks."""
        return self._scratch.put(self.src_uri, self.content_bytes)


class Stub(_Generated):
    """Stands for a page. It is empty, so that no Markdown extension or macro ever sees skill text."""

    def __init__(self, ours: site.Page, config: MkDocsConfig, scratch: Scratch) -> None:
        super().__init__(ours.source, config, scratch, InclusionLevel.NOT_IN_NAV)
        self.ours = ours
        self._content = ""


class Download(_Generated):
    """Made only when it is written."""

    def __init__(
        self, url: str, produce: Callable[[], bytes], folder: OutputFolder, config: MkDocsConfig, scratch: Scratch
    ) -> None:
        super().__init__(url, config, scratch, InclusionLevel.INCLUDED)  # said outright, or a dot folder is dropped
        self._produce, self._folder = produce, folder

    @property  # type: ignore[misc]
    def content_bytes(self) -> bytes:
        return self._produce()

    @property  # type: ignore[misc]
    def content_string(self) -> str:
        return self._produce().decode("utf-8-sig")

    def copy_file(self, dirty: bool = False) -> None:
        with plain_errors():
            self._folder.write(self.dest_uri, self.content_bytes)


def add(ours: Iterable[File], files: Files) -> None:
    taken = {file.dest_uri: file for file in files if not file.inclusion.is_excluded()}
    for file in ours:
        if theirs := taken.get(file.dest_uri):
            raise SkillsError(
                f"The catalog would replace your {theirs.src_uri}. Move that, remove it if it is an export, or set `path`."
            )
        if excluded := files.src_uris.get(file.src_uri):
            files.remove(excluded)
        files.append(file)


def leave_out(ours: Iterable[File]) -> None:
    """MkDocs will not write these."""
    for file in ours:
        file.inclusion = InclusionLevel.EXCLUDED
