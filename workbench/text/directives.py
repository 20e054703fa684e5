"""What an instruction file tells its client: when it applies, and which files to import."""

import re
from collections.abc import Iterator

from workbench.text.markdown import Page
from workbench.text.structured import split_frontmatter, yaml_parts

_CODE_OR_IMPORT = re.compile(r"(?<!`)(`++).{1,2000}?\1(?!`)|(?<!\S)@((?:\\ |[^\s`])+)")


def header_of(text: str) -> dict[str, str]:
    """The frontmatter's values as they are written, since `globs: *.go` is not YAML."""
    parts = yaml_parts(split_frontmatter(text).yaml)
    return {key: lines.partition(":")[2].strip() for key, lines in parts if key}


def words_of(value: str) -> str:
    """A value of `header_of`, without its quotes, its folding and the mark of a block."""
    return " ".join(re.sub(r"\A[>|][+-]?\s", "", value).split()).strip("\"'")


def imports_in(text: str) -> Iterator[tuple[int, str]]:
    """Each `@path` outside code and comments, after the number of its line."""
    if "@" not in text:
        return
    page = Page(text)
    for index, line in enumerate(page.lines):
        if "@" in line and not page.hidden(index):
            for found in _CODE_OR_IMPORT.finditer(line):
                if path := (found[2] or "").partition("#")[0]:
                    yield index + 1, path.replace("\\ ", " ")


def without_comments(text: str) -> str:
    """`text` less its frontmatter and the HTML comments that stand on lines of their own."""
    page = Page(text)
    kept = (line for line, role in zip(page.lines, page.roles, strict=True) if role != "comment")
    return "".join(kept) if "comment" in page.roles else text
