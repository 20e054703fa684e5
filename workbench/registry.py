"""The one place where the core meets the features. It imports a part only when that is used."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any, Generic, NamedTuple, TypeVar

from workbench.model.source import Format

T = TypeVar("T")

# Folders of `workbench.features`. Where several extend one point, they run in this order.
FEATURES = (
    "instructions",
    "team",
    "review",
    "sessions",
    "reflection",
    "skills",
    "curator",
    "ask",
    "check",
    "projects",
)


class Feature(NamedTuple):
    """The `FEATURE` of a feature's `__init__`. Every run reads it, so it holds only names."""

    # name: (section of the help, summary). The feature's `cli.COMMANDS` declares each.
    commands: Mapping[str, tuple[str, str]] = {}
    formats: tuple[Format, ...] = ()
    # The name of a `Point`: "module:name" below the feature.
    extends: Mapping[str, str] = {}


@cache
def features() -> dict[str, Feature]:
    packages = (f"workbench.features.{name}" for name in FEATURES)
    return {package: import_module(package).FEATURE for package in packages}


class Point(Generic[T]):
    """A place that features extend, each with a `T`. It is declared by the code that uses it.

    A `key` picks one of a family of points: `Point("hook").all("stop")` reads "hook stop".
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def loaders(self, key: str = "") -> list[Callable[[], T]]:
        """For a caller that must go on when one feature fails to load."""
        name = f"{self.name} {key}" if key else self.name
        return [
            partial(load, package, feature.extends[name])
            for package, feature in features().items()
            if name in feature.extends
        ]

    def members(self) -> list[str]:
        """The keys of a family of points, without importing any."""
        names = (
            name.rpartition(" ") for feature in features().values() for name in feature.extends
        )
        return [key for family, _, key in names if family == self.name]

    def all(self, key: str = "") -> Iterator[T]:
        """What each feature has here, imported as its turn comes."""
        return (loader() for loader in self.loaders(key))

    def first(self, key: str = "") -> T | None:
        return next(self.all(key), None)

    def one(self, key: str = "") -> T:
        """For work that can't be done without its feature."""
        (loader,) = self.loaders(key)
        return loader()


def lazy_exports(package: str, **names_by_module: str) -> Callable[[str], Any]:
    """A `__getattr__` for a feature's `__init__`: what others may use, imported on first use."""
    modules = {name: module for module, names in names_by_module.items() for name in names.split()}

    def export(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"{package} exports no {name}")
        return load(package, f"{modules[name]}:{name}")

    return export


def load(package: str, target: str) -> Any:
    module, _, name = target.partition(":")
    return getattr(import_module(f"{package}.{module}"), name)
