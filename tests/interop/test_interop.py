"""Checks neurite against PyTorch, scikit-learn, safetensors, ONNX Runtime and a C compiler.

tests/run --interop runs it. With NEURITE_WRITE_SAVED set, it keeps the files that it imports for the plain tests.
"""

import ctypes
import json
import os
import re
import subprocess
import tempfile
import unittest
import warnings
import zlib
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from safetensors.torch import save_model
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from torch import nn

ROOT = Path(__file__).resolve().parents[2]
TOOL, PROGRAM = os.environ["NEURITE_TOOL"], os.environ["NEURITE_PROGRAM"]
WORK = tempfile.TemporaryDirectory()
WORK_DIRECTORY = Path(WORK.name)
IMPORTS = ROOT / "tests/io/saved/torch" if "NEURITE_WRITE_SAVED" in os.environ else WORK_DIRECTORY
X = np.random.default_rng(1).normal(1, 2, (40, 3))


def run(*command):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def load_doc_function(name):
    """A function from the Python blocks of docs/interop.md."""
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/interop.md").read_text(), re.S)), names)
    return names[name]


def setUpModule():
    warnings.simplefilter("ignore")
    run(TOOL, "export", WORK_DIRECTORY)


class Import(unittest.TestCase):
    def check(self, name, outputs, task, activation, tolerance):
        case = IMPORTS / f"{name}.case"
        save_file({"x": X[:5], "answers": np.ascontiguousarray(outputs, float)[:5].reshape(5, -1)}, case)
        self.assertLess(float(run(TOOL, "import", IMPORTS / f"{name}.safetensors", case, task, activation)), tolerance)

    def check_torch(self, name, network, task, activation, dtype=torch.float32):
        x = torch.tensor(X, dtype=dtype)
        network.to(dtype)
        for _ in range(3):
            network(x)  # gives each BatchNorm its statistics
        for parameter in network.parameters():
            parameter.data += 0.3 * torch.randn_like(parameter)
        load_doc_function("save_torch")(network.eval(), IMPORTS / f"{name}.safetensors")
        outputs = network(x).softmax(1) if task == "classify" else network(x)
        self.check(name, outputs.detach(), task, activation, 1e-5 if dtype == torch.float32 else 1e-12)

    def test_pytorch(self):
        torch.manual_seed(1)
        deep = [module for n in range(6) for module in (nn.Linear(3, 3, bias=n != 2), nn.Tanh())]
        self.check_torch("deep", nn.Sequential(*deep, nn.Linear(3, 2)), "regress", "tanh", torch.float64)
        before = [nn.BatchNorm1d(3), nn.Linear(3, 5), nn.BatchNorm1d(5), nn.ReLU(), nn.Dropout()]
        after = [nn.Linear(5, 4), nn.ReLU(), nn.BatchNorm1d(4, affine=False), nn.Linear(4, 3)]
        self.check_torch("batch_norm", nn.Sequential(*before, *after), "classify", "relu")

    def test_half_precision_and_shared_modules(self):
        torch.manual_seed(1)
        shared = nn.Linear(4, 4)
        network = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), shared, nn.ReLU(), shared, nn.ReLU(), nn.Linear(4, 2))
        for dtype in (torch.float16, torch.bfloat16):
            save_model(network.to(dtype), WORK_DIRECTORY / "shared.safetensors")
            outputs = network.double()(torch.tensor(X)).detach().numpy()
            save_file({"x": X, "answers": outputs}, WORK_DIRECTORY / "shared.case")
            error = run(
                TOOL, "import", WORK_DIRECTORY / "shared.safetensors", WORK_DIRECTORY / "shared.case", "regress", "relu"
            )
            self.assertLess(float(error), 1e-12)

    def test_scikit_learn(self):
        scaler = StandardScaler().fit(X)
        x = scaler.transform(X)
        for name, y in {"binary": X[:, 0] > 1, "three": np.digitize(X[:, 1], [0, 2])}.items():
            model = MLPClassifier((4, 3), random_state=1).fit(x, y)
            load_doc_function("save_sklearn")(model, IMPORTS / f"sklearn_{name}.safetensors", scaler)
            self.check(f"sklearn_{name}", model.predict_proba(x), "classify", "relu", 1e-12)
        model = MLPRegressor(hidden_layer_sizes=(4,), activation="tanh", random_state=1).fit(X, X[:, :2] ** 2)
        load_doc_function("save_sklearn")(model, IMPORTS / "sklearn_values.safetensors")
        self.check("sklearn_values", model.predict(X), "regress", "tanh", 1e-12)

    def test_ten_steps_match_pytorch(self):
        y = np.digitize(X[:, 1], [0, 2])
        save_file({"x": X, "y": y.astype(float)}, IMPORTS / "steps.case")
        for name in ("adam", "sgd"):
            torch.manual_seed(1)
            network = nn.Sequential(nn.Linear(3, 6), nn.Tanh(), nn.Linear(6, 3))
            load_doc_function("save_torch")(network, IMPORTS / "start.safetensors")
            result = WORK_DIRECTORY / "stepped.model"
            run(TOOL, "steps", IMPORTS / "start.safetensors", IMPORTS / "steps.case", name, result)
            groups = [{"params": [p], "weight_decay": 0.1 if p.dim() == 2 else 0} for p in network.parameters()]
            rule = torch.optim.AdamW(groups, 0.01) if name == "adam" else torch.optim.SGD(groups, 0.01, momentum=0.9)
            for _ in range(10):
                rule.zero_grad()
                nn.functional.cross_entropy(network(torch.tensor(X).float()), torch.tensor(y)).backward()
                rule.step()
            load_doc_function("save_torch")(network, IMPORTS / f"after_{name}.safetensors")
            ours = load_file(result)
            for key, theirs in network.state_dict().items():
                np.testing.assert_allclose(ours[f"layers.{int(key[0]) // 2}{key[1:]}"], theirs, atol=1e-6)


class Export(unittest.TestCase):
    def for_each_case(self, predict):
        """predict(stem, x) returns the outputs, and the decisions of a classifier."""
        stems = sorted(path.with_suffix("") for path in WORK_DIRECTORY.glob("*.onnx"))
        self.assertGreaterEqual(len(stems), 100)
        for stem in stems:
            with self.subTest(stem.name):
                case = load_file(f"{stem}.case")
                double = stem.name.endswith("_double")
                is_table = stem.name.startswith("table")
                outputs, decisions = predict(stem, case["x"].astype(np.float64 if double or is_table else np.float32))
                # Errors are relative to the spread of each output, so that a large offset cannot hide them.
                expected = case["answers"]
                spread = np.ptp(expected, axis=0) if "decisions" not in case else 1
                rounding = 2 * np.finfo(outputs.dtype).eps * np.abs(expected)
                tolerance = (1e-11 if double else 2e-5) * spread + rounding
                np.testing.assert_array_less(np.abs(outputs - expected), tolerance + np.finfo(float).tiny)
                if "decisions" in case:
                    np.testing.assert_array_equal(decisions, case["decisions"])

    def test_onnx(self):
        def predict(stem, x):
            onnx.checker.check_model(f"{stem}.onnx", full_check=True)
            session = onnxruntime.InferenceSession(f"{stem}.onnx")
            self.assertEqual(len(session.run(None, {"input": x[:1]})[0]), 1)
            outputs = session.run(None, {"input": x})
            return outputs[0], outputs[-1]

        self.for_each_case(predict)

    def test_c(self):
        self.check_c("-O2")

    def test_c_with_fast_math(self):
        self.check_c("-Ofast", "-march=native")

    def check_c(self, *optimization):
        def predict(stem, x):
            real = "double" if x.dtype == np.float64 else "float"
            source = Path(f"{stem}.c")
            source.write_text(
                f'#include "{stem.name}.h"\nint outputs = MODEL_OUTPUTS;\n'
                f"int call(const {real}* x, {real}* y) {{ return model_predict(x, y); }}\n"
            )
            flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC", *optimization]
            path = f"{stem}{optimization[0]}.so"
            run("gcc", *flags, source, "-o", path, "-lm")
            library = ctypes.CDLL(path)
            y = np.zeros((len(x), ctypes.c_int.in_dll(library, "outputs").value), x.dtype)
            if not stem.name.startswith("table"):
                self.assertEqual(library.call(np.full_like(x[0], np.nan).ctypes, y[0].ctypes), -1)
            return y, [library.call(x[i].ctypes, y[i].ctypes) for i in range(len(x))]

        self.for_each_case(predict)

    def test_safetensors_opens_every_kind(self):
        paths = list((ROOT / "tests/io/saved").glob("v*/*.safetensors"))
        self.assertGreaterEqual(len(paths), 20)
        for path in paths:
            with safe_open(path, "pt") as file:
                metadata, names = file.metadata(), file.keys()
                self.assertEqual(metadata["kind"], path.stem)
                self.assertTrue(all(file.get_tensor(name).numel() > 0 for name in names))
            zeroed = path.read_bytes().replace(f'"checksum":"{metadata["checksum"]}'.encode(), b'"checksum":"00000000')
            self.assertEqual(f"{zlib.crc32(zeroed):08x}", metadata["checksum"])

    def test_pytorch_runs_our_file(self):
        case = load_file(WORK_DIRECTORY / "mlp.case")
        logits = load_doc_function("open_in_torch")(WORK_DIRECTORY / "mlp.safetensors")
        np.testing.assert_allclose(logits(torch.tensor(case["x"]).float()).softmax(1), case["answers"], atol=1e-5)


class Metrics(unittest.TestCase):
    def test_weighted_auc_with_ties(self):
        random = np.random.default_rng(1)
        y, weights = random.integers(2, size=3000), random.lognormal(0, 2, 3000)
        data, model = WORK_DIRECTORY / "events.csv", WORK_DIRECTORY / "events.model"
        columns = np.c_[(y + random.normal(size=3000)).round(1), weights, y]
        np.savetxt(data, columns, delimiter=",", header="x,w,y", comments="")
        run(PROGRAM, "train", data, "--target", "y", "--weight", "w", "--hidden", "0", "-o", model)
        scores = [float(line.split(",")[2]) for line in run(PROGRAM, "predict", model, data).splitlines()[1:]]
        ours = json.loads(run(PROGRAM, "evaluate", model, data, "--json"))["scores"]["auc"]
        self.assertAlmostEqual(ours, roc_auc_score(y, scores, sample_weight=weights), 12)


if __name__ == "__main__":
    unittest.main()
