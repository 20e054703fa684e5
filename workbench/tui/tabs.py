"""What a pane lists: its tabs, their rows and their columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from rich.text import Text

from workbench.tui.blocks import Block
from workbench.tui.painter import Highlights

if TYPE_CHECKING:
    from workbench.tui.table import Handler
    from workbench.tui.ui import Ui
    from workbench.workspace import Workspace

Row = TypeVar("Row")
# Widths. One column is FILL and takes what is left; a FIT column is as wide as each row's cell.
FILL, FIT = 0, -1


class Column(NamedTuple, Generic[Row]):
    title: str
    width: int
    cell: Callable[[Row], Text | str]
    right: bool = False
    # It is left out of a list narrower than this.
    needs: int = 0


class Tab(ABC, Generic[Row]):
    """Methods that are given the workspace run in a worker. The others must not touch the disk."""

    name: str
    # What belongs here and how to add it. {new} stands for the key of the action "new".
    empty: str
    orders: Sequence[str] = ("best",)
    # It holds what was put away, so a search goes there last.
    aside = False
    # By action id: what that action does in this tab, given as an action's `run` is.
    verbs: Mapping[str, "str | Handler"] = MappingProxyType({})

    @abstractmethod
    def columns(self, ui: "Ui") -> Sequence[Column[Row]]: ...

    @abstractmethod
    def search(self, ws: "Workspace", query: str, order: str) -> Sequence[Row]:
        """The rows, which may be lazy: only those on screen are asked for."""

    @abstractmethod
    def key(self, row: Row) -> str:
        """What the cursor and the marks hold on to."""

    @abstractmethod
    def title(self, row: Row) -> str:
        """For the border of the detail."""

    @abstractmethod
    def text(self, row: Row) -> str:
        """For the clipboard."""

    @abstractmethod
    def glance(self, ui: "Ui", row: Row) -> Iterable[Block]:
        """The cheap part of the detail, drawn with every move of the cursor."""

    @abstractmethod
    def detail(self, ws: "Workspace", row: Row) -> Iterable[Block]:
        """The whole detail, which replaces the glance when the cursor rests."""

    def detail_job(self, ui: "Ui", row: Row) -> Callable[[], Iterable[Block]]:
        """What the worker runs. Override it for a detail that depends on the app's state."""
        return partial(self.detail, ui.ws, row)

    def position(self, rows: Sequence[Row], key: str) -> int | None:
        return next((at for at, row in enumerate(rows) if self.key(row) == key), None)

    def follow(self, ws: "Workspace", rows: Sequence[Row]) -> Sequence[Row | None]:
        """Each row as it is now, or None if it has gone."""
        return rows

    def highlights(self, rows: Sequence[Row]) -> Highlights | None:
        return None

    def notes(self, rows: Sequence[Row]) -> Sequence[str]:
        """What the search wants said, such as a forgiven typo."""
        return ()

    def gauge(self, ws: "Workspace") -> str:
        """Words for the pane's title, in place of the count."""
        return ""

    def open(self, ui: "Ui", row: Row) -> None:
        """What enter does."""
        ui.home.read(True)


class Pane(NamedTuple):
    key: str
    name: str
    tabs: Sequence[Tab[Any]]
    # Ids of the actions that the footer finds room for first in this pane.
    favours: Sequence[str] = ()
