"""SQL types, with the names, constructors and attributes of ``pyspark.sql.types``."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from udfbridge._row import Row, row_factory

__all__ = [
    "ArrayType",
    "AtomicType",
    "BinaryType",
    "BooleanType",
    "ByteType",
    "DataType",
    "DateType",
    "DayTimeIntervalType",
    "DecimalType",
    "DoubleType",
    "FloatType",
    "FractionalType",
    "IntegerType",
    "IntegralType",
    "LongType",
    "MapType",
    "NullType",
    "NumericType",
    "Row",
    "ShortType",
    "StringType",
    "StructField",
    "StructType",
    "TimeType",
    "TimestampNTZType",
    "TimestampType",
    "from_json",
    "row_factory",
]


class DataType:
    """The base of all types. Two types are equal when their classes and attributes are."""

    _simple: ClassVar[str] = ""
    _shown: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def typeName(cls) -> str:
        return cls.__name__.removesuffix("Type").lower()

    def simpleString(self) -> str:
        """The type as Spark prints it, such as ``array<bigint>``."""
        return self._simple or self.typeName()

    def jsonValue(self) -> Any:
        return self.typeName()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        arguments = ", ".join(repr(getattr(self, name)) for name in self._shown)
        return f"{type(self).__name__}({arguments})"


class NullType(DataType):
    """``void``: always NULL."""

    @classmethod
    def typeName(cls) -> str:
        return "void"


class AtomicType(DataType):
    """A type whose values hold no other values."""


class NumericType(AtomicType):
    """The base of the numbers."""


class IntegralType(NumericType):
    """The base of the integers."""


class FractionalType(NumericType):
    """The base of the floats and decimals."""


class BooleanType(AtomicType):
    """``boolean``."""


class ByteType(IntegralType):
    """``tinyint``: 8 bits, signed."""

    _simple = "tinyint"


class ShortType(IntegralType):
    """``smallint``: 16 bits, signed."""

    _simple = "smallint"


class IntegerType(IntegralType):
    """``int``: 32 bits, signed."""

    _simple = "int"


class LongType(IntegralType):
    """``bigint``: 64 bits, signed."""

    _simple = "bigint"


class FloatType(FractionalType):
    """``float``: 32 bits."""


class DoubleType(FractionalType):
    """``double``: 64 bits."""


class DecimalType(FractionalType):
    """``decimal(precision,scale)``."""

    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision = precision
        self.scale = scale

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    jsonValue = simpleString

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"


class StringType(AtomicType):
    """``string``. Values cross alike under every collation."""

    def __init__(self, collation: str = "UTF8_BINARY") -> None:
        self.collation = collation


class BinaryType(AtomicType):
    """``binary``."""


class DateType(AtomicType):
    """``date``."""


class TimeType(AtomicType):
    """``time``: a time of day."""

    _shown = ("precision",)

    def __init__(self, precision: int = 6) -> None:
        self.precision = precision

    def simpleString(self) -> str:
        return f"time({self.precision})"

    jsonValue = simpleString


class TimestampType(AtomicType):
    """``timestamp``: an instant, which functions see as wall time in the session zone."""


class TimestampNTZType(AtomicType):
    """``timestamp_ntz``: a wall time in no zone."""

    @classmethod
    def typeName(cls) -> str:
        return "timestamp_ntz"


class DayTimeIntervalType(AtomicType):
    """``interval day to second``."""

    DAY, HOUR, MINUTE, SECOND = range(4)
    _shown = ("startField", "endField")

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        if endField is None:
            endField = self.SECOND if startField is None else startField
        self.startField = startField or self.DAY
        self.endField = endField
        if not self.DAY <= self.startField <= self.endField <= self.SECOND:
            raise ValueError(f"{self!r} is no interval. Its fields run from DAY to SECOND.")

    def simpleString(self) -> str:
        units = dict.fromkeys([_UNITS[self.startField], _UNITS[self.endField]])
        return "interval " + " to ".join(units)

    jsonValue = simpleString


class ArrayType(DataType):
    """``array<element>``."""

    _shown = ("elementType", "containsNull")

    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        self.elementType = _checked(elementType)
        self.containsNull = containsNull

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> Any:
        element = self.elementType.jsonValue()
        return {"type": "array", "elementType": element, "containsNull": self.containsNull}


class MapType(DataType):
    """``map<key,value>``."""

    _shown = ("keyType", "valueType", "valueContainsNull")

    def __init__(
        self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True
    ) -> None:
        self.keyType = _checked(keyType)
        self.valueType = _checked(valueType)
        self.valueContainsNull = valueContainsNull

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> Any:
        return {
            "type": "map",
            "keyType": self.keyType.jsonValue(),
            "valueType": self.valueType.jsonValue(),
            "valueContainsNull": self.valueContainsNull,
        }


class StructField(DataType):
    """One named field of a struct."""

    _shown = ("name", "dataType", "nullable")

    def __init__(
        self,
        name: str,
        dataType: DataType,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.name = name
        self.dataType = _checked(dataType)
        self.nullable = nullable
        self.metadata = metadata or {}

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> Any:
        return {
            "name": self.name,
            "type": self.dataType.jsonValue(),
            "nullable": self.nullable,
            "metadata": self.metadata,
        }

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> StructField:
        data_type = _from_value(json["type"])
        return cls(json["name"], data_type, json.get("nullable", True), json.get("metadata"))


class StructType(DataType):
    """``struct<name:type,...>``, and the schema of a table."""

    _shown = ("fields",)

    def __init__(self, fields: Iterable[StructField] | None = None) -> None:
        self.fields = list(fields or ())
        if not all(isinstance(field, StructField) for field in self.fields):
            raise TypeError(f"StructType got {self.fields!r}. Give it a list of StructField.")
        self.names = self.fieldNames()

    def add(
        self,
        field: str | StructField,
        data_type: str | DataType | None = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> StructType:
        """Appends a field and returns this struct. A string is a type's name in Spark's JSON."""
        if isinstance(field, str):
            member = _from_value(data_type) if isinstance(data_type, str) else _checked(data_type)
            field = StructField(field, member, nullable, metadata)
        self.fields.append(field)
        self.names.append(field.name)
        return self

    def fieldNames(self) -> list[str]:
        return [field.name for field in self.fields]

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, slice):
            return StructType(self.fields[key])
        if not isinstance(key, str):
            return self.fields[key]
        for field in self.fields:
            if field.name == key:
                return field
        raise KeyError(f"The struct has no field {key!r}. Its fields are {self.names}.")

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self.fields)}>"

    def jsonValue(self) -> Any:
        return {"type": "struct", "fields": [field.jsonValue() for field in self.fields]}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> StructType:
        return cls(map(StructField.fromJson, json["fields"]))


_UNITS = ("day", "hour", "minute", "second")
_PLAIN: tuple[type[DataType], ...] = (
    *(NullType, BooleanType, ByteType, ShortType, IntegerType, LongType, FloatType, DoubleType),
    *(DecimalType, StringType, BinaryType, DateType, TimeType, TimestampType, TimestampNTZType),
)
_BY_NAME = {name: cls for cls in _PLAIN for name in (cls.typeName(), cls._simple) if name}


def from_json(text: str) -> DataType:
    """Reads Spark's type JSON, as ``DataType.json`` writes it. Raises ValueError for others."""
    return _from_value(json.loads(text))


def _from_value(value: Any) -> DataType:
    match value:
        case {"type": "array", "elementType": element}:
            return ArrayType(_from_value(element), value.get("containsNull", True))
        case {"type": "map", "keyType": key, "valueType": item}:
            nullable = value.get("valueContainsNull", True)
            return MapType(_from_value(key), _from_value(item), nullable)
        case {"type": "struct", "fields": list()}:
            return StructType.fromJson(value)
        case str() if value in _BY_NAME:
            return _BY_NAME[value]()
        case str() if value.startswith("interval ") and value.split()[-1] in _UNITS:
            return DayTimeIntervalType(*map(_UNITS.index, value.split()[1::2]))
        case str() if value.startswith(("decimal(", "time(")):
            name, _, numbers = value.removesuffix(")").partition("(")
            return _BY_NAME[name](*map(int, numbers.split(",")))
    raise ValueError(f"UDF Bridge has no type {value!r}. Use one from udfbridge.types.")


def _checked(data_type: object) -> DataType:
    if not isinstance(data_type, DataType):
        raise TypeError(f"{data_type!r} is not a type. Give an instance, such as StringType().")
    return data_type
