"""The inputs of the Python peers: the same tables and distributions as bench/data.hpp."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Labeled = tuple[Floats, NDArray[np.int64]]


def standardize(x: Doubles) -> Doubles:
    return np.asarray((x - x.mean(0)) / x.std(0))


def make_gaussian(rows: int, columns: int, seed: int = 1) -> Floats:
    return np.random.default_rng(seed).standard_normal((rows, columns), dtype=np.float32)


def make_two_classes(rows: int, columns: int) -> Labeled:
    x = make_gaussian(rows, columns)
    return x, (x[:, 0] * x[:, 1] + x[:, 2] > 0).astype(np.int64)


def read_fashion(part: str = "train") -> Labeled:
    directory = Path(os.environ["NEURITE_FASHION_DIR"])
    pixels = np.fromfile(directory / f"{part}-images-idx3-ubyte", np.uint8, offset=16)
    labels = np.fromfile(directory / f"{part}-labels-idx1-ubyte", np.uint8, offset=8)
    return pixels.reshape(-1, 784).astype(np.float32) / np.float32(255), labels.astype(np.int64)


def read_suite_table(name: str) -> tuple[Doubles, Doubles]:
    """Standardized inputs, and the position of each label in sorted order."""
    cells = np.loadtxt(Path(os.environ["NEURITE_DATA_DIR"]) / f"suite/{name}.train.csv", str, delimiter=",", skiprows=1)
    return standardize(cells[:, :-1].astype(float)), np.unique(cells[:, -1], return_inverse=True)[1].astype(float)


def make_friedman_data() -> tuple[Doubles, Doubles]:
    x = np.random.default_rng(1).random((5000, 5))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return standardize(x), standardize(y)
