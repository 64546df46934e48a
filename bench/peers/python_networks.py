"""The Python peers' multilayer perceptrons, and how a peer is timed."""

import contextlib
import os
import statistics
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from inputs import Floats, make_gaussian

Times = dict[str, float]

THREADS = int(os.environ["OMP_NUM_THREADS"])
TORCH_ACTIVATIONS: dict[str, Callable[[], torch.nn.Module]] = {
    "relu": torch.nn.ReLU,
    "leaky": torch.nn.LeakyReLU,
    "silu": torch.nn.SiLU,
    "tanh": torch.nn.Tanh,
    "sigmoid": torch.nn.Sigmoid,
}
ONNX_ACTIVATIONS = {"relu": "Relu", "leaky": "LeakyRelu", "silu": "Sigmoid", "tanh": "Tanh", "sigmoid": "Sigmoid"}


def measure_median_seconds(call: Callable[[], Any], time_budget: float = 2.0) -> float:
    """The median of at least three calls, after one to warm up."""
    call()
    times: list[float] = []
    while len(times) < 3 or sum(times) < time_budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def make_torch_network(widths: list[int], activation: str, dtype: torch.dtype) -> torch.nn.Sequential:
    layers: list[torch.nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [torch.nn.Linear(inputs, outputs, dtype=dtype), TORCH_ACTIVATIONS[activation]()]
    return torch.nn.Sequential(*layers[:-1])


def time_epoch(
    data: tuple[Any, Any], widths: list[int], batch_size: int, activation: str = "relu", time_budget: float = 2.0
) -> Times:
    x, y = map(torch.from_numpy, data)

    def train() -> None:
        network = make_torch_network(widths, activation, x.dtype)
        adam = torch.optim.Adam(network.parameters(), fused=True)
        for rows in torch.randperm(len(x)).split(batch_size):
            adam.zero_grad()
            torch.nn.functional.cross_entropy(network(x.index_select(0, rows)), y[rows]).backward()
            adam.step()

    return {"PyTorch": measure_median_seconds(train, time_budget)}


def make_onnx_session(widths: list[int], activation: str, dtype: np.dtype[Any]) -> onnxruntime.InferenceSession:
    helper = onnx.helper
    nodes, tensors = [], []
    for n, (inputs, outputs) in enumerate(pairwise(widths)):
        weights = make_gaussian(inputs, outputs, n) / np.float32(inputs**0.5)
        tensors.append(onnx.numpy_helper.from_array(weights.astype(dtype), f"w{n}"))
        tensors.append(onnx.numpy_helper.from_array(make_gaussian(1, outputs, n)[0].astype(dtype), f"b{n}"))
        nodes.append(helper.make_node("Gemm", [f"x{n}", f"w{n}", f"b{n}"], [f"u{n}"]))
        hidden = n + 2 < len(widths)
        is_gated = hidden and activation == "silu"
        operator = ONNX_ACTIVATIONS[activation] if hidden else "Softmax"
        nodes.append(helper.make_node(operator, [f"u{n}"], [f"g{n}" if is_gated else f"x{n + 1}"]))
        if is_gated:
            nodes.append(helper.make_node("Mul", [f"u{n}", f"g{n}"], [f"x{n + 1}"]))
    scalar = helper.np_dtype_to_tensor_dtype(dtype)
    first, last = (helper.make_tensor_value_info(f"x{n}", scalar, [None, widths[n]]) for n in (0, len(widths) - 1))
    graph = helper.make_graph(nodes, "mlp", [first], [last], tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def time_prediction(x: Any, widths: list[int], activation: str = "relu", time_budget: float = 1.0) -> Times:
    """Each peer gets the better of one call and cache-sized chunks."""
    network = make_torch_network(widths, activation, torch.from_numpy(x).dtype)

    @torch.inference_mode()
    def predict_with_torch(chunk: Floats) -> Any:
        return network(torch.from_numpy(chunk)).softmax(1)

    def time_in_chunks(run: Callable[[Floats], Any], rows: int) -> float:
        return measure_median_seconds(
            lambda: [run(x[offset : offset + rows]) for offset in range(0, len(x), rows)], time_budget
        )

    peers: dict[str, Callable[[Floats], Any]] = {"PyTorch": predict_with_torch}
    with contextlib.suppress(onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented):  # some operators in double
        session = make_onnx_session(widths, activation, x.dtype)
        peers["ONNX Runtime"] = lambda chunk: session.run(None, {"x0": chunk})
    return {name: min(time_in_chunks(run, len(x)), time_in_chunks(run, 1024)) for name, run in peers.items()}
