"""scikit-learn's default MLP on a directory of tables: its time and log loss, the means of three seeds."""

import sys
import time
import warnings
from pathlib import Path

import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SEED_COUNT = 3


def main(directory: Path) -> None:
    print("| Table | scikit-learn's MLP: log loss | Seconds |\n|---|---|---|")
    total = 0.0
    for name, task in pd.read_csv(directory / "baselines.csv")[["table", "task"]].to_numpy():
        training, test = (pd.read_csv(directory / f"{name}.{part}.csv") for part in ("train", "test"))
        y, test_targets = training.pop("target"), test.pop("target")
        x = pd.get_dummies(training)
        test_x = pd.get_dummies(test).reindex(columns=x.columns, fill_value=0)
        seconds = loss = 0.0
        for seed in range(SEED_COUNT):
            network = (MLPClassifier if task == "classify" else MLPRegressor)(random_state=seed)
            start = time.perf_counter()
            model = make_pipeline(SimpleImputer(), StandardScaler(), network).fit(x, y)
            seconds += (time.perf_counter() - start) / SEED_COUNT
            loss += log_loss(test_targets, model.predict_proba(test_x)) / SEED_COUNT if task == "classify" else 0
        print(f"| {name} | {f'{loss:.3f}' if loss else ''} | {seconds:.2f} |", flush=True)
        total += seconds
    print(f"\nTotal time: {total:.2f} s.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]))
