"""Which lines of a file are taken to have changed."""

import io
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.search import changes

contents = st.text("ab\n", max_size=40).map(str.encode)


@settings(max_examples=settings().max_examples * 20)
@given(contents, contents, contents, contents)
def test_the_blocks_kept_and_the_rest_make_up_the_file(head, old, new, tail):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(changes, "_BLOCK_BYTES", 3)
        blocks = list(changes.blocks_of(head + old + tail))
        now = head + new + tail
        before, data, after = changes.changed_region(io.BytesIO(now), blocks, hasty=False)
        blocks = [*before, *changes.blocks_of(data), *after]
    stream = io.BytesIO(now)
    for length, lines, checksum in blocks:
        piece = stream.read(length)
        assert (zlib.crc32(piece), len(piece.splitlines())) == (checksum, lines)
        assert piece.endswith(b"\n") or stream.tell() == len(now)
    assert not stream.read()
