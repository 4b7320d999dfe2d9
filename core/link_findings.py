"""Telling the user of the links that are not followed. Nothing of a link's target is shown."""

import os
from collections.abc import Iterable
from pathlib import Path

from . import mod_folders
from .finding_codes import Code, Severity
from .findings import Findings

_SUFFIXES_READ = (
    *(".obj", ".mtl", ".b3d", ".x", ".gltf", ".glb"),
    *(".png", ".jpg", ".jpeg", ".tga"),
    *(".lua", ".conf"),
)
_NAMES_READ = ("depends.txt", "luanti-obj.toml", *mod_folders.MEDIA_FOLDERS)


def report_link(link: Path, findings: Findings, severity: Severity | None = None) -> None:
    message = "This link leads out of its mod or folder, or to nothing, so it is not followed."
    file = str(mod_folders.absolute(link))
    findings.add(Code.LINK_NOT_FOLLOWED, message, file=file, severity=severity)


def report_links_under(folder: Path, findings: Findings) -> None:
    """Warn of the links in a folder that would have been read, had they been followed."""
    for link in that_matter(mod_folders.links_not_followed(folder)):
        report_link(link, findings)


def that_matter(links: Iterable[Path]) -> list[Path]:
    """Leave out the links to files that nothing reads, such as a licence that mods share."""
    return [
        link
        for link in links
        if link.suffix.lower() in _SUFFIXES_READ or link.name in _NAMES_READ or os.path.isdir(link)  # noqa: PTH112
    ]
