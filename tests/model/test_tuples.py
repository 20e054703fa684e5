"""Our named tuple does what the standard one does."""

import copy
import pickle
import typing

import pytest
from pydantic import TypeAdapter, ValidationError

from workbench.model import tuples


class Standard(typing.NamedTuple):
    name: str
    count: int
    tags: tuple[str, ...] = ()
    note: str | None = None


class Ours(tuples.NamedTuple):
    name: str
    count: int
    tags: tuple[str, ...] = ()
    note: str | None = None


def matched(shape):
    match shape("a", 1):
        case shape(name, count, note=None):
            return name, count


USES = {
    "in order": lambda shape: shape("a", 1, ("t",), "n"),
    "defaults": lambda shape: shape("a", 1),
    "named": lambda shape: shape(note="n", count=1, name="a"),
    "mixed": lambda shape: shape("a", note="n", count=1),
    "too few": lambda shape: shape("a"),
    "too few named": lambda shape: shape("a", note="n"),
    "too many": lambda shape: shape("a", 1, (), None, 5),
    "twice": lambda shape: shape("a", 1, name="b"),
    "unknown": lambda shape: shape("a", 1, colour="red"),
    "read": lambda shape: (shape("a", 1).count, shape("a", 1).tags),
    "write": lambda shape: setattr(shape("a", 1), "name", "b"),
    "write another": lambda shape: setattr(shape("a", 1), "colour", "red"),
    "make": lambda shape: shape._make(iter(["a", 1, (), None])),
    "make too few": lambda shape: shape._make(["a", 1]),
    "replace": lambda shape: shape("a", 1)._replace(note="n"),
    "dict": lambda shape: list(shape("a", 1)._asdict().items()),
    "fields": lambda shape: (shape._fields, shape._field_defaults),
    "hash": lambda shape: hash(shape("a", 1)),
    "match": matched,
    "copy": lambda shape: copy.deepcopy(shape("a", 1)),
    "pickle": lambda shape: pickle.loads(pickle.dumps(shape("a", 1))),
    "subclass": lambda shape: tuple(type("More", (shape,), {})("a", 1)),
    "validate": lambda shape: TypeAdapter(shape).validate_python({"name": "a", "count": "1"}),
    "refuse": lambda shape: TypeAdapter(shape).validate_python({"name": "a", "count": "x"}),
}


def outcome(use, shape):
    try:
        return repr(use(shape)).replace(shape.__name__, "Shape")
    except (TypeError, AttributeError, ValidationError) as error:
        return type(error)


@pytest.mark.parametrize("use", USES)
def test_it_is_used_as_the_standard_one(use):
    assert outcome(USES[use], Ours) == outcome(USES[use], Standard)


def test_replacing_an_unknown_field_is_an_error():
    with pytest.raises(ValueError, match="colour"):
        Ours("a", 1)._replace(colour="red")
