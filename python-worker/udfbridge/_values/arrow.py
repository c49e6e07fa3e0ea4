"""Raw values to and from Arrow arrays of the canonical types. Needs pyarrow, but not pandas."""

from udfbridge._values.arrow_read import list_reader, sequence_reader
from udfbridge._values.arrow_types import arrow_type, concatenate, snapshot
from udfbridge._values.arrow_write import list_writer

__all__ = ["arrow_type", "concatenate", "list_reader", "list_writer", "sequence_reader", "snapshot"]
