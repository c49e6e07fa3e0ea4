"""Names an iris by its petals. Each worker makes the model once, as it imports this file."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

# Yours would be joblib.load(Path(__file__).parent / "model.joblib").
IRIS = load_iris()
MODEL = LogisticRegression().fit(IRIS.data[:, 2:], IRIS.target_names[IRIS.target])


def species(length: pd.Series, width: pd.Series) -> pd.Series:
    return pd.Series(MODEL.predict(np.column_stack([length, width])))
