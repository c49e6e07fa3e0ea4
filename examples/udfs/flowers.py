"""Scores rows with a scikit-learn model that is loaded once, and not for each batch."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

from udfbridge import pandas_udf


def load_model() -> LogisticRegression:
    """Trains on the iris data that comes with scikit-learn, where yours would call joblib.load."""
    print("Loading the model")
    iris = load_iris()
    petals = iris.data[:, 2:]
    return LogisticRegression().fit(petals, iris.target_names[iris.target])


@pandas_udf("string")
def classify(batches: Iterator[tuple[pd.Series, pd.Series]]) -> Iterator[pd.Series]:
    model = load_model()
    for length, width in batches:
        yield pd.Series(model.predict(np.column_stack([length, width])))
