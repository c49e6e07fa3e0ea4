"""Fits one statsmodels regression for each group."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS


def trend(key: tuple[int], sales: pd.DataFrame) -> pd.DataFrame:
    """The monthly growth of one customer's sales, with its standard error."""
    design = np.column_stack([np.ones(len(sales)), sales["month"]])
    fit = OLS(sales["amount"].to_numpy(), design).fit()
    return pd.DataFrame({"customer": key, "slope": fit.params[1], "error": fit.bse[1]})
