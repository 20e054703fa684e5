"""The archive that stands beside a file: `learnings.md` and `learnings-archive.md`."""

from posixpath import splitext

_SUFFIX = "-archive"


def is_archive(path: str) -> bool:
    return splitext(path)[0].endswith(_SUFFIX)


def live_path(path: str) -> str:
    stem, extension = splitext(path)
    return stem.removesuffix(_SUFFIX) + extension


def archive_path(path: str) -> str:
    stem, extension = splitext(live_path(path))
    return stem + _SUFFIX + extension
