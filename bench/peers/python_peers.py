"""Times the Python peers on one workload, and prints {peer: seconds} as JSON."""

import contextlib
import json
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
import pandas as pd
import torch
from inputs import Doubles, Floats, make_friedman_data, make_gaussian, make_two_classes, read_fashion, read_suite_table
from minisom import MiniSom
from python_networks import THREADS, Times, measure_median_seconds, time_epoch, time_prediction
from sklearn.cluster import KMeans
from sklearn.linear_model import Perceptron, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPRegressor


def time_perceptron() -> Times:
    x, y = read_fashion()
    return {"scikit-learn": measure_median_seconds(lambda: Perceptron(max_iter=5, tol=None, n_jobs=THREADS).fit(x, y))}


def measure_time_to_loss(data: tuple[Doubles, Doubles], target: float) -> Times:
    """The median over five seeds of the time at which L-BFGS first evaluates a loss that low."""

    class TargetReached(Exception):
        pass

    def stop_at_target(*arguments: Any) -> Any:
        loss, gradient = evaluate(*arguments)
        if loss <= target:
            raise TargetReached
        return loss, gradient

    times = []
    for seed in range(5):
        options = {"alpha": 0, "tol": 0, "max_iter": 20_000, "max_fun": 40_000, "random_state": seed}
        network = MLPRegressor(hidden_layer_sizes=(20,), activation="tanh", solver="lbfgs", **options)
        evaluate = network._loss_grad_lbfgs
        network._loss_grad_lbfgs = stop_at_target
        start = time.perf_counter()
        with contextlib.suppress(TargetReached):
            network.fit(*data)
        times.append(time.perf_counter() - start)
    return {"scikit-learn": statistics.median(times)}


def make_flat_index(rows: Floats) -> Any:
    index = faiss.IndexFlatL2(rows.shape[1])
    index.add(rows)
    return index


def time_build_and_search(rows: Floats, queries: Floats, k: int) -> Times:
    return {"FAISS": measure_median_seconds(lambda: make_flat_index(rows).search(queries, k))}


def time_single_query() -> Times:
    index = make_flat_index(read_fashion()[0])
    queries = read_fashion("t10k")[0][:50]
    return {"FAISS": measure_median_seconds(lambda: [index.search(query[None], 5) for query in queries]) / len(queries)}


def time_kohonen() -> Times:
    """Its online training, which is quicker than its batch training."""
    x = read_suite_table("magic")[0]

    def train() -> None:
        som = MiniSom(20, 20, x.shape[1], sigma=4, learning_rate=0.5, random_seed=1)
        som.pca_weights_init(x)
        som.train(x, 10 * len(x), random_order=True)

    return {"MiniSom": measure_median_seconds(train)}


def time_kmeans(x: Floats, clusters: int) -> Times:
    def fit(algorithm: str) -> float:
        return measure_median_seconds(
            lambda: KMeans(clusters, max_iter=20, tol=0, algorithm=algorithm, random_state=0).fit(x)
        )

    return {"scikit-learn": min(fit("lloyd"), fit("elkan"))}


def read_pendigits() -> tuple[Floats, Floats]:
    x, y = read_suite_table("pendigits")
    return x.astype(np.float32), np.eye(10, dtype=np.float32)[y.astype(int)]


def time_pnn() -> Times:
    """A kernel matrix in cache-sized chunks, which is quicker than KernelDensity."""
    x, indicators = read_pendigits()

    def compute_scores() -> Any:
        return [rbf_kernel(x[offset : offset + 256], x, gamma=2.0) @ indicators for offset in range(0, len(x), 256)]

    return {"scikit-learn": measure_median_seconds(compute_scores)}


def time_rbf() -> Times:
    x, indicators = read_pendigits()

    def fit() -> Any:
        centers = KMeans(300, max_iter=10, random_state=0).fit(x).cluster_centers_
        return Ridge(1e-5 * len(x), copy_X=False).fit(rbf_kernel(x, centers, gamma=0.125), indicators)

    return {"scikit-learn": measure_median_seconds(fit)}


def time_csv_read() -> Times:
    """The file is the one that neurite's benchmark wrote."""
    path = os.environ["NEURITE_BENCH_CACHE"] + "/numbers.csv"
    return {"pandas": measure_median_seconds(lambda: pd.read_csv(path, dtype=np.float64))}


WORKLOADS: dict[str, Callable[[], Times]] = {
    "T1": lambda: time_epoch(make_two_classes(100_000, 28), [28, 64, 64, 2], 32),
    "T2": lambda: time_epoch(make_two_classes(100_000, 28), [28, 64, 64, 2], 256),
    "T3": lambda: time_epoch(read_fashion(), [784, 256, 10], 128),
    "T5": time_perceptron,
    "T6": lambda: measure_time_to_loss(read_suite_table("magic"), 0.0460),
    "T7": lambda: measure_time_to_loss(make_friedman_data(), 4e-5),
    "K1": lambda: time_build_and_search(read_fashion()[0], read_fashion("t10k")[0], 5),
    "K2": time_single_query,
    "T8": time_kohonen,
    "kmeans": lambda: time_kmeans(make_gaussian(100_000, 16), 64),
    "kmeans_wide": lambda: time_kmeans(read_fashion("t10k")[0], 100),
    "pnn": time_pnn,
    "rbf": time_rbf,
    "C1": time_csv_read,
    "K3": lambda: time_build_and_search(make_gaussian(100_000, 16), make_gaussian(10_000, 16, 2), 10),
    "K4": lambda: time_build_and_search(make_gaussian(100_000, 64), make_gaussian(10_000, 64, 2), 10),
    "P2": lambda: time_prediction(make_gaussian(100_000, 28), [28, 64, 64, 2]),
    "P3": lambda: time_prediction(read_fashion()[0], [784, 256, 10]),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(THREADS)
    print(json.dumps(WORKLOADS.get(sys.argv[1], dict)()))
