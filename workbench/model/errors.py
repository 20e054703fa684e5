"""What goes wrong, said so that a person can act on it."""

from typing import Literal, NamedTuple


class Problem(NamedTuple):
    """Something wrong in a file. The rest of the file is still read."""

    path: str
    line: int
    cause: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.cause}. {self.remedy}."


class Refusal(Exception):
    """A request that was not carried out. Cause and remedy are sentences with no full stop."""

    def __init__(self, cause: str, remedy: str = "", code: str = "") -> None:
        super().__init__(cause, remedy, code)
        self.cause, self.remedy, self.code = cause, remedy, code

    def __str__(self) -> str:
        return " ".join(
            filter(None, [self.code, f"{self.cause}.", self.remedy and f"{self.remedy}."])
        )


class BadFile(Refusal):
    """A file that can't be used at all."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"{problem.path}:{problem.line}: {problem.cause}", problem.remedy)
        self.problem = problem


class Conflict(Refusal):
    """The files changed after the plan was made. Planning again may succeed."""


class Unapproved(Refusal):
    """A plan that writes to paths outside the workspace, which the person has yet to approve."""

    def __init__(self, paths: tuple[str, ...]) -> None:
        remedy = f"If you trust it, run 'workbench approve {paths[0]}' once, or promote with --yes"
        super().__init__(f"{', '.join(paths)} is outside the workspace", remedy)
        self.paths = paths


class Exposing(Refusal):
    """A plan that would put a likely secret in a tracked file, before the person was warned."""

    def __init__(self, warnings: list[str]) -> None:
        super().__init__(". ".join(warnings), "Nothing was written")
        self.warnings = warnings


class RiskyStep(Refusal):
    """An undo or a redo that would bring back something harmful, before the person was warned."""

    def __init__(self, action: Literal["undo", "redo"], step: str, warnings: list[str]) -> None:
        super().__init__(". ".join(warnings), "Nothing was written")
        self.action, self.step, self.warnings = action, step, warnings


class Unworded(Refusal):
    """A proposal that can be promoted only once the person has worded it."""


class Misuse(Refusal):
    """A command that was called the wrong way."""


WRITTEN_LATER = "Written by a later workbench"


def check_version(found: object, known: int, path: str, line: int = 1) -> None:
    """Refuse a file of one of our own formats that a later release wrote."""
    if isinstance(found, int) and found > known:
        cause = f"{WRITTEN_LATER}, in format {found}"
        raise BadFile(Problem(path, line, cause, "Upgrade the workbench to read it"))
