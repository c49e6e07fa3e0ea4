"""The lessons' functions. Each row function is followed by its vectorised twins."""

import math
import random
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from udfbridge import arrow_udf, pandas_udf

EARTH_KM = 6371.0
NOT_DIGITS = re.compile("[^0-9]")
NOT_WORDS = re.compile("[^a-z0-9]+")


def bmi(weight: float, height: float) -> float:
    return weight / (height * height)


@pandas_udf("double")
def bmi_series(weight: pd.Series, height: pd.Series) -> pd.Series:
    return weight / (height * height)


def phone(phone: str) -> str:
    return NOT_DIGITS.sub("", phone)[-10:]


@pandas_udf("string")
def phone_apply(phones: pd.Series) -> pd.Series:
    """Takes a batch, but still calls Python for each row."""
    return phones.apply(phone)


@arrow_udf("string")
def phone_arrow(phones: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(pc.replace_substring_regex(phones, "[^0-9]", ""), -10)


def haversine(lat: float, lon: float) -> float:
    """The distance in kilometres from where the equator meets the prime meridian."""
    north, east = math.radians(lat), math.radians(lon)
    a = math.sin(north / 2) ** 2 + math.cos(north) * math.sin(east / 2) ** 2
    return 2 * EARTH_KM * math.asin(math.sqrt(a))


@pandas_udf("double")
def haversine_series(lat: pd.Series, lon: pd.Series) -> pd.Series:
    north, east = np.radians(lat), np.radians(lon)
    a = np.sin(north / 2) ** 2 + np.cos(north) * np.sin(east / 2) ** 2
    return 2 * EARTH_KM * np.arcsin(np.sqrt(a))


def mask_email(email: str) -> str:
    user, _, domain = email.partition("@")
    return user[0] + "***@" + domain


def initials(name: str) -> str:
    return "".join(word[0] for word in name.split())


def clean(note: str) -> str:
    return NOT_WORDS.sub(" ", note.lower()).strip()


def heaviest(weight: pd.Series) -> float:
    return float(weight.max())


def load_model() -> np.ndarray:
    """Stands for reading a model from disk: it builds a table of 500,000 seeded scores."""
    generator = random.Random(7)
    return np.array([generator.random() for _ in range(500_000)])


def predict(model: np.ndarray, weight: pd.Series) -> pd.Series:
    return pd.Series(model[(weight * 1000).astype(int)])


@pandas_udf("double")
def score_loading_each_batch(weight: pd.Series) -> pd.Series:
    return predict(load_model(), weight)


@pandas_udf("double")
def score_loading_once(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    model = load_model()
    for weight in batches:
        yield predict(model, weight)
