"""Seeded random types and raw values, for the property tests of conversions."""

import math
import struct
from decimal import Decimal

from udfbridge import types as t
from udfbridge._values import Session, clock

UTC = Session("UTC", exact_pandas=False)
DENVER = Session("America/Denver", exact_pandas=False)
ZONES = ["UTC", "+05:30", "-08:00", "America/Denver", "Australia/Lord_Howe", "Europe/Dublin"]

BITS = {t.ByteType: 8, t.ShortType: 16, t.IntegerType: 32, t.LongType: 64}
SIMPLE_TYPES = [
    *(kind() for kind in BITS),
    *(t.BooleanType(), t.FloatType(), t.DoubleType(), t.StringType(), t.BinaryType()),
    *(t.DecimalType(38, 18), t.DecimalType(5, 2), t.DecimalType(20, 0), t.DateType(), t.TimeType()),
    *(t.TimestampType(), t.TimestampNTZType(), t.DayTimeIntervalType(), t.NullType()),
]
KEY_TYPES = [t.StringType(), t.LongType(), t.DateType(), t.BinaryType(), t.TimestampNTZType()]


def struct_of(**fields):
    return t.StructType([t.StructField(name, dtype) for name, dtype in fields.items()])


def random_type(rng, depth=3):
    kind = rng.randrange(6) if depth else 5
    if kind == 0:
        return t.ArrayType(random_type(rng, depth - 1))
    if kind == 1:
        return t.MapType(rng.choice(KEY_TYPES), random_type(rng, depth - 1))
    if kind == 2:
        return struct_of(
            **{name: random_type(rng, depth - 1) for name in "abc"[: rng.randint(1, 3)]}
        )
    return rng.choice(SIMPLE_TYPES)


def random_column(rng, dtype, nan=True):
    nulls = rng.choice([0, 0, 0.2, 0.9])
    return [random_value(rng, dtype, nulls, nan) for _ in range(rng.choice([0, 1, 3, 12, 40]))]


def random_value(rng, dtype, nulls, nan):
    def child(member):
        return random_value(rng, member, nulls, nan)

    if rng.random() < nulls:
        return None
    match dtype:
        case t.ArrayType():
            return [child(dtype.elementType) for _ in range(rng.randrange(4))]
        case t.MapType():
            keys = [random_simple(rng, dtype.keyType, nan) for _ in range(rng.randrange(4))]
            return {key: child(dtype.valueType) for key in keys}
        case t.StructType():
            return tuple(child(field.dataType) for field in dtype)
    return random_simple(rng, dtype, nan)


def random_simple(rng, dtype, nan):
    def between(low, high, usual):
        usual = min(usual, high)
        if rng.random() < 0.9:
            return rng.randint(max(low, -usual), usual)
        return rng.choice([low, high, rng.randint(low, high)])

    match dtype:
        case t.BooleanType():
            return rng.random() < 0.5
        case t.IntegralType():
            limit = 2 ** (BITS[type(dtype)] - 1)
            return between(-limit, limit - 1, 1000)
        case t.FloatType() | t.DoubleType():
            odd = [-0.0, math.inf, 5e-324, math.nan if nan else 1.0]
            value = rng.choice([rng.uniform(-1e6, 1e6), float(rng.randrange(3)), rng.choice(odd)])
            code = "f" if dtype == t.FloatType() else "d"
            return struct.unpack(code, struct.pack(code, value))[0]
        case t.DecimalType():
            limit = 10**dtype.precision - 1
            return Decimal(f"{between(-limit, limit, 10**4)}e-{dtype.scale}")
        case t.StringType():
            return "".join(rng.choices(rng.choice(["ab ", "a\0ž😀"]), k=rng.randrange(5)))
        case t.BinaryType():
            return rng.randbytes(rng.randrange(4))
        case t.DateType():
            return between(-719_162, 2_932_896, 30_000)
        case t.TimeType():
            return rng.randrange(clock.MICROS_PER_DAY) * 1000
        case t.TimestampType():
            margin = 2 * clock.MICROS_PER_DAY
            return between(clock.FIRST_MICROS + margin, clock.LAST_MICROS - margin, 4 * 10**15)
        case t.TimestampNTZType():
            return between(clock.FIRST_MICROS, clock.LAST_MICROS, 4 * 10**15)
        case t.DayTimeIntervalType():
            return between(1 - 2**63, 2**63 - 1, 10**12)
    return None


def same(left, right):
    """Equal in value and in exact type, with NaN equal to itself and -0.0 apart from 0.0."""
    return repr(left) == repr(right)
