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

    class NamedTuple(tuple):
        __slots__ = ()

        def __init_subclass__(cls):
            if NamedTuple not in cls.__bases__:
                return
            cls._fields = cls.__match_args__ = fields = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in fields if name in vars(cls)}
            cls._required = set(fields).difference(cls._field_defaults)
            cls._in_order = dict.fromkeys(fields) | cls._field_defaults
            for at, name in enumerate(fields):
                setattr(cls, name, _tuplegetter(at, None))

        def __new__(cls, /, *values, **named):
            blank = cls._in_order
            if named or len(values) != len(blank):
                count = len(values) + len(named)
                named.update(zip(blank, values, strict=False))
                values = (blank | named).values()
                is_complete = len(values) == len(blank) and named.keys() >= cls._required
                if len(named) != count or not is_complete:
                    raise TypeError(f"{cls.__name__} takes {cls._fields}, not {tuple(named)}")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values):
            if len(made := tuple.__new__(cls, values)) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes {len(cls._fields)} values, not {len(made)}")
            return made

        def _replace(self, /, **changes):
            made = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise ValueError(f"{type(self).__name__} has no field {', '.join(changes)}")
            return made

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = ", ".join(map("{}={!r}".format, self._fields, self))
            return f"{type(self).__name__}({fields})"
