"""Batch functions on prices. Their hints choose the mode, and pandas or pyarrow."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from udfbridge import arrow_udf


@arrow_udf("double")
def with_tax(price: pa.Array) -> pa.Array:
    return pc.multiply(price, 1.25)


def median(price: pd.Series) -> float:
    return float(price.median())
