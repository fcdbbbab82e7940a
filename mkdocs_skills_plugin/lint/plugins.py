"""What is wrong with a plugin's manifests, and with a marketplace."""

from collections.abc import Iterator

from ..agents import Mount
from ..rules import Finding, Rule
from ..skills.manifest import Manifest
from ..skills.plugins import Marketplace, Plugin


def lint_marketplace(mount: Mount, marketplace: Marketplace) -> tuple[Finding, ...]:
    """What is wrong with the file as a whole. A fault in one entry is its plugin's."""
    return tuple(_not_json(marketplace.manifest))


def lint_plugin(mount: Mount, plugin: Plugin) -> tuple[Finding, ...]:
    return tuple(finding for manifest in plugin.manifests.values() for finding in _not_json(manifest))


def _not_json(manifest: Manifest) -> Iterator[Finding]:
    if not manifest.is_valid:
        yield Finding(Rule.MANIFEST_JSON, "It is not strict JSON, so agents refuse it.", "Mend it.", 1, manifest.path)
