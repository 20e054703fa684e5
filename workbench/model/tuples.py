"""`typing.NamedTuple` for the modules that every hook and search loads.

The standard one compiles a constructor for each class, and the forty that a hook defines took half
as long as Python's own start. These share one. A type checker sees the standard one.
"""

from typing import TYPE_CHECKING

__all__ = ["NamedTuple"]

if TYPE_CHECKING:
    from typing import NamedTuple
else:
    from collections import _tuplegetter  # Twice as quick to read as a property.

    class _Slotted(type):
        @staticmethod
        def __prepare__(*_):
            return {"__slots__": ()}

    class NamedTuple(tuple, metaclass=_Slotted):
        def __init_subclass__(cls):
            if NamedTuple not in cls.__bases__:
                return
            cls._fields = cls.__match_args__ = fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in fields if name in vars(cls)}
            cls._positions = {name: at for at, name in enumerate(fields)}
            cls._required = fields[: len(fields) - len(cls._field_defaults)]
            cls._blank = tuple(map(cls._field_defaults.get, fields))
            for name, at in cls._positions.items():
                setattr(cls, name, _tuplegetter(at, None))

        def __new__(cls, /, *values, **named):
            given, row = len(values), [*values, *cls._blank[len(values) :]]
            for name, value in named.items():
                if (at := cls._positions.get(name, -1)) < given:
                    raise TypeError(f"{cls.__name__} has no field {name}, or got it twice")
                row[at] = value
            if given > len(cls._blank):
                raise TypeError(f"{cls.__name__} takes {len(cls._blank)} values, not {given}")
            for name in cls._required[given:]:
                if name not in named:
                    raise TypeError(f"{cls.__name__} needs a value for {name}")
            return tuple.__new__(cls, row)

        @classmethod
        def _make(cls, values):
            if len(made := tuple.__new__(cls, values)) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes {len(cls._fields)} values, not {len(made)}")
            return made

        def _replace(self, /, **changes):
            row, positions = list(self), self._positions
            for name, value in changes.items():
                if name not in positions:
                    raise ValueError(f"{type(self).__name__} has no field {name}")
                row[positions[name]] = value
            return tuple.__new__(type(self), row)

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = ", ".join(map("{}={!r}".format, self._fields, self))
            return f"{type(self).__name__}({fields})"
