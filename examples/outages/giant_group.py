"""One customer has half of all orders. No batch size helps, since a group is never cut."""

import numpy as np
import pandas as pd

from udfbridge import PandasUDFType, pandas_udf

RANKS = "id long, smaller long"


@pandas_udf(RANKS, PandasUDFType.GROUPED_MAP)
def rank_by_pairs(orders: pd.DataFrame) -> pd.DataFrame:
    """Compares each order with every other, so memory grows with the square of the group."""
    amounts = orders["amount"].to_numpy()
    smaller = (np.subtract.outer(amounts, amounts) > 0).sum(axis=1)
    return pd.DataFrame({"id": orders["id"], "smaller": smaller})


@pandas_udf(RANKS, PandasUDFType.GROUPED_MAP)
def rank_by_sorting(orders: pd.DataFrame) -> pd.DataFrame:
    """The fix: the same result, in memory that grows only as the group does."""
    amounts = orders["amount"].to_numpy()
    return pd.DataFrame({"id": orders["id"], "smaller": np.searchsorted(np.sort(amounts), amounts)})
