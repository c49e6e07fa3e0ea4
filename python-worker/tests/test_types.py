import copy
import pickle
import random

import pytest

from udfbridge import types
from udfbridge.types import Row, StringType, StructField, StructType, from_json, row_factory

PLAIN = [
    *("Null", "Boolean", "Byte", "Short", "Integer", "Long", "Float", "Double", "String"),
    *("Binary", "Date", "Time", "Timestamp", "TimestampNTZ", "DayTimeInterval", "Decimal"),
]


def random_type(module, rng, depth=0):
    def inner():
        return random_type(module, rng, depth + 1)

    match rng.randrange(6 if depth < 3 else 3):
        case 0 | 1:
            return getattr(module, rng.choice(PLAIN) + "Type")()
        case 2 if rng.random() < 0.5:
            return module.DecimalType(rng.randint(5, 38), rng.randint(0, 5))
        case 2:
            return module.DayTimeIntervalType(*sorted(rng.choices(range(4), k=2)))
        case 3:
            return module.ArrayType(inner(), rng.random() < 0.5)
        case 4:
            return module.MapType(inner(), inner(), rng.random() < 0.5)
    names = rng.sample(["a", "b c", "é", "count"], rng.randrange(4))
    return module.StructType([module.StructField(n, inner(), rng.random() < 0.5) for n in names])


def test_types_survive_json_and_pickle():
    for seed in range(300):
        made = random_type(types, random.Random(seed))
        for again in from_json(made.json()), pickle.loads(pickle.dumps(made)):
            assert again == made
            assert hash(again) == hash(made)


def test_types_print_as_pysparks_do():
    real = pytest.importorskip("pyspark.sql.types")
    for seed in range(300):
        ours, theirs = (random_type(module, random.Random(seed)) for module in (types, real))
        assert ours.json() == theirs.json()
        assert ours.simpleString() == theirs.simpleString()
        assert repr(ours) == repr(theirs)


def test_a_struct_grows_and_is_indexed():
    struct = StructType().add("a", "integer").add(StructField("b", StringType()))
    assert struct.names == struct.fieldNames() == [field.name for field in struct] == ["a", "b"]
    assert struct["b"] == struct[1] == struct[1:].fields[0]
    with pytest.raises(KeyError, match="no field 'c'"):
        struct["c"]


@pytest.mark.parametrize("text", ['"variant"', '{"type": "udt"}', "3", '"decimal(a)"', "{"])
def test_unknown_json_is_refused(text):
    with pytest.raises(ValueError):
        from_json(text)


ROWS = [
    Row(count=2, index=[Row(x=1)]),
    Row("count", "index")(2, [Row(x=1)]),
    row_factory(["count", "index"])([2, [Row(x=1)]]),
]


@pytest.mark.parametrize("made", ROWS)
def test_rows_behave_alike_however_made(made):
    for row in made, pickle.loads(pickle.dumps(made)), copy.deepcopy(made):
        assert isinstance(row, Row)
        assert row.count == row["count"] == row[0] == 2
        assert row.index == [(1,)]
        assert row.__fields__ == ["count", "index"]
        assert "count" in row and 2 not in row
        assert row.asDict(recursive=True) == {"count": 2, "index": [{"x": 1}]}
        assert repr(row) == "Row(count=2, index=[Row(x=1)])"
        assert not hasattr(row, "other")
        with pytest.raises(ValueError, match="no field 'other'"):
            row["other"]
        with pytest.raises(RuntimeError, match="read-only"):
            row.count = 3


def test_a_row_without_such_fields_keeps_the_tuple_methods():
    assert Row(a=7, b=7).count(7) == 2
    assert row_factory(["a"])([7]).index(7) == 0


def test_odd_field_names_do_not_break_a_row():
    row = row_factory(["asDict", "__class__", "a b", "a b"])([1, 2, 3, 4])
    assert (row["asDict"], row["__class__"], row["a b"]) == (1, 2, 3)
    assert row.asDict()["asDict"] == 1
