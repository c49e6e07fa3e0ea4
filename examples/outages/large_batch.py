"""A model that needs 16 KiB for each row: nothing for a row, 156 MiB for a batch of 10,000.

The fix is a setting, not code: send fewer rows in a batch.
"""

import numpy as np
import pandas as pd

from udfbridge import pandas_udf

WEIGHTS = np.linspace(0, 1, 2048)


@pandas_udf("double")
def score(amount: pd.Series) -> pd.Series:
    hidden = np.outer(amount, WEIGHTS)
    return pd.Series(np.tanh(hidden, out=hidden).mean(axis=1))
