"""Times the Python peers on the shapes that the arguments name, and prints {shape: {peer: seconds}} as JSON."""

import json
import math
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from inputs import make_gaussian
from minisom import MiniSom
from python_networks import THREADS, Times, measure_median_seconds, time_epoch, time_prediction
from sklearn.cluster import KMeans
from sklearn.linear_model import Perceptron, Ridge
from sklearn.metrics.pairwise import rbf_kernel

TIME_BUDGET = 0.1
Call = Callable[[], Any]
Calls = tuple[Call, Callable[[Any], Any]]  # fit(), and predict(model)


def make_perceptron_calls(x: Any, labels: Any, _width: int) -> Calls:
    return lambda: Perceptron(max_iter=5, tol=None, n_jobs=THREADS).fit(x, labels), lambda model: model.predict(x)


def make_kmeans_calls(x: Any, _labels: Any, width: int) -> Calls:
    return lambda: KMeans(width, max_iter=10, tol=0, random_state=0).fit(x), lambda model: model.predict(x)


def make_kohonen_calls(x: Any, _labels: Any, width: int) -> Calls:
    side = math.ceil(width**0.5)

    def fit() -> Any:
        som = MiniSom(side, side, x.shape[1], sigma=side / 2, random_seed=1)
        som.random_weights_init(x)
        som.train(x, len(x), random_order=True)
        return som

    return fit, lambda som: som.quantization(x)


def compute_kernel_sums(x: Any, centers: Any, values: Any) -> Any:
    """In cache-sized chunks."""
    rows = max(256, 2**18 // len(centers))
    return [
        rbf_kernel(x[offset : offset + rows], centers, gamma=0.5 / x.shape[1]) @ values
        for offset in range(0, len(x), rows)
    ]


def make_rbf_calls(x: Any, _labels: Any, width: int) -> Calls:
    def fit() -> Any:
        centers = KMeans(width, max_iter=10, random_state=0).fit(x).cluster_centers_
        kernels = rbf_kernel(x, centers, gamma=0.5 / x.shape[1])
        return centers, Ridge(1e-5 * len(x), copy_X=False).fit(kernels, x[:, 0]).coef_

    return fit, lambda model: compute_kernel_sums(x, *model)


def make_pnn_calls(x: Any, labels: Any, _width: int) -> Calls:
    return lambda: np.eye(labels.max() + 1, dtype=x.dtype)[labels], lambda values: compute_kernel_sums(x, x, values)


def make_grnn_calls(x: Any, _labels: Any, _width: int) -> Calls:
    return lambda: np.stack([np.ones_like(x[:, 0]), x[:, 0]], 1), lambda values: compute_kernel_sums(x, x, values)


def make_elman_calls(x: Any, _labels: Any, width: int) -> Calls:
    """Windows of 64 steps that start every 32, 16 to a batch, as neurite cuts them."""
    steps = torch.from_numpy(x)
    windows = steps.unfold(0, 64, 32).transpose(1, 2)

    def fit() -> Any:
        recurrent = torch.nn.RNN(x.shape[1], width, batch_first=True, dtype=steps.dtype)
        output = torch.nn.Linear(width, 1, dtype=steps.dtype)
        adam = torch.optim.Adam([*recurrent.parameters(), *output.parameters()], fused=True)
        for batch in windows.split(16):
            adam.zero_grad()
            torch.nn.functional.mse_loss(output(recurrent(batch)[0]), batch[:, :, :1]).backward()
            adam.step()
        return recurrent, output

    @torch.inference_mode()
    def predict(model: Any) -> Any:
        return model[1](model[0](steps)[0])

    return fit, predict


PEERS: dict[str, tuple[str, Callable[[Any, Any, int], Calls]]] = {
    "perceptron": ("scikit-learn", make_perceptron_calls),
    "kmeans": ("scikit-learn", make_kmeans_calls),
    "kohonen": ("MiniSom", make_kohonen_calls),
    "rbf": ("scikit-learn", make_rbf_calls),
    "pnn": ("scikit-learn", make_pnn_calls),
    "grnn": ("scikit-learn", make_grnn_calls),
    "elman": ("PyTorch", make_elman_calls),
}


def time_shape(name: str) -> Times:
    _, call, rows, inputs, width, batch, activation, scalar = name.split(":")
    model, action = call.split("_", 1)
    x = make_gaussian(int(rows), int(inputs)).astype(np.float32 if scalar == "float" else np.float64)
    class_count = 2 if model == "mlp" else min(int(width), 10)
    labels = (np.abs(x[:, 0]) * class_count).astype(np.int64) % class_count
    if model == "mlp":
        widths = [int(inputs), int(width), int(width), 2]
        if action == "fit":
            return time_epoch((x, labels), widths, int(batch), activation, TIME_BUDGET)
        samples = x if action == "predict" else np.asfortranarray(x) if action == "columns" else x[:1]
        return time_prediction(samples, widths, activation, TIME_BUDGET)
    if model not in PEERS:
        return {}
    peer, make_calls = PEERS[model]
    fit, predict = make_calls(x, labels, int(width))
    if action == "fit":
        return {peer: measure_median_seconds(fit, TIME_BUDGET)}
    fitted = fit()
    return {peer: measure_median_seconds(lambda: predict(fitted), TIME_BUDGET)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.set_num_threads(THREADS)
    print(json.dumps({name: time_shape(name) for name in sys.argv[1:]}))
