"""The functions of the Spark example and its benchmark."""

import numpy as np
import pandas as pd


def add_one(id: int) -> int:
    return id + 1


def mask_email(email: str) -> str:
    user, _, domain = email.partition("@")
    return user[:2] + "*" * (len(user) - 2) + "@" + domain


def with_tax(amount: pd.Series) -> pd.Series:
    return amount * 1.2


def price_per_item(amount: pd.Series, items: pd.Series) -> pd.Series:
    return np.round(amount / items, 2)


def fit(group: pd.DataFrame) -> pd.DataFrame:
    """A customer's price per item, by least squares through the origin."""
    items, amount = group["items"].to_numpy(), group["amount"].to_numpy()
    slope = float(items @ amount / (items @ items))
    return pd.DataFrame({"customer": [group["customer"].iloc[0]], "slope": [slope]})
