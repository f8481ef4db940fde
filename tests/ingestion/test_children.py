import os
import time

import pytest

from ingestion.children import MEMORY_BYTES, Children
from ingestion.errors import ReaderCrashed, ReadingTimedOut


@pytest.mark.parametrize(
    ("seconds", "function", "argument", "error"),
    [
        (1, time.sleep, 60, ReadingTimedOut),
        (60, os._exit, 1, ReaderCrashed),
        (60, bytearray, MEMORY_BYTES, ReaderCrashed),
    ],
)
def test_a_reader_that_hangs_crashes_or_swells_fails_alone(seconds, function, argument, error):
    children = Children(1)
    with pytest.raises(error):
        children.run(seconds, function, argument)
    assert children.run(60, abs, -1) == 1
    children.stop()
