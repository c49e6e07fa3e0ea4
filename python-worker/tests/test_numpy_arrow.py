"""The quick views agree with pyarrow's own casts."""

import random

import pyarrow as pa
import pytest

from udfbridge._values.numpy_arrow import with_offsets_of


@pytest.mark.parametrize(
    "kinds", [(pa.string(), pa.large_string()), (pa.large_string(), pa.string())]
)
def test_other_offsets_hold_the_same_text(kinds):
    source, target = kinds
    for seed in range(200):
        rng = random.Random(seed)
        texts = rng.choices([None, "", "a", "héllo", "x" * 70], k=rng.randrange(1, 30))
        array = pa.array(texts, source)
        head = array.slice(0, rng.randint(1, len(texts)))
        changed = with_offsets_of(target, head)
        changed.validate(full=True)
        assert changed.equals(head.cast(target))
        assert with_offsets_of(target, array.slice(1)) is None
