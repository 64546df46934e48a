"""Times the neighbor search over many shapes: the automatic choice against our best method and the faster peer."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import faiss
import numpy as np
from compare import BLAS_CHOICES, capture_output
from inputs import Floats, read_fashion, read_suite_table

BATCH = 512
Case = tuple[int, int]  # k, and the number of queries in a call


def get_query_count(columns: int) -> int:
    """Cheap searches get more queries than the branch predictor can memorize."""
    return 32 * BATCH if columns <= 8 else BATCH


def generate_datasets() -> Iterator[tuple[str, Floats]]:
    """The last rows of each are the queries."""
    random = np.random.default_rng(1)
    for rows in (1000, 30_000, 1_000_000):
        for columns in (2, 3, 8, 16, 32, 100, 784):
            if rows * columns > 1e8:
                continue
            shape = (rows + get_query_count(columns), columns)
            yield "uniform", random.random(shape, dtype=np.float32)
            centers = 4 * random.standard_normal((50, columns), dtype=np.float32)
            yield "clustered", centers[random.integers(50, size=shape[0])] + random.standard_normal(shape, np.float32)
    for name in ("magic", "pendigits"):
        yield name, random.permutation(read_suite_table(name)[0].astype(np.float32))
    for rows in (1000, 10_000, 59_000):
        yield "fashion", read_fashion()[0][: rows + BATCH]


def print_faiss_times(path: str, columns: int) -> None:
    data = np.fromfile(path, np.float32).reshape(-1, columns)
    index, queries = faiss.IndexFlatL2(columns), data[-get_query_count(columns) :]
    index.add(data[: -len(queries)])

    def time_round(k: int, batch: int) -> float:
        start, query_count = time.perf_counter(), 0
        while query_count == 0 or time.perf_counter() - start < 0.02:
            index.search(queries[query_count % len(queries) :][:batch], k)
            query_count += batch
        return (time.perf_counter() - start) / query_count

    print(json.dumps([(k, n, min(time_round(k, n), time_round(k, n))) for k in (1, 10, 100) for n in (1, BATCH)]))


def collect_times(binary_directory: Path, data: Floats, threads: int) -> dict[Case, dict[str, float]]:
    times: dict[Case, dict[str, float]] = {}
    with tempfile.NamedTemporaryFile() as file:
        data.tofile(file.name)
        queries = get_query_count(data.shape[1])
        shape = [str(len(data) - queries), str(queries), str(data.shape[1])]
        for line in capture_output([str(binary_directory / "neurite-sweep"), file.name, *shape], threads).splitlines():
            name, k, batch, _, seconds = line.split()
            times.setdefault((int(k), int(batch)), {})[name] = float(seconds)
        for preload in BLAS_CHOICES:
            command = [sys.executable, __file__, file.name, "--faiss", shape[2]]
            for k, batch, seconds in json.loads(capture_output(command, threads, preload)):
                times[k, batch]["FAISS"] = min(seconds, times[k, batch].get("FAISS", seconds))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="the directory of the benchmark programs")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--faiss", type=int, metavar="COLUMNS", help="only time FAISS, on the raw floats at that path")
    parser.add_argument("--max-rows", type=int, default=2_000_000, help="skip larger data, which takes longest")
    arguments = parser.parse_args()
    if arguments.faiss:
        return print_faiss_times(arguments.path, arguments.faiss)

    print(
        "| Data | Rows | Columns | k | Batch | µs a query | Over our best | Faster peer over ours |\n"
        + "|---" * 8
        + "|"
    )
    ratios_to_best, peer_ratios = [], []
    for name, data in generate_datasets():
        if len(data) > arguments.max_rows:
            continue
        for (k, batch), times in collect_times(Path(arguments.path), data, arguments.threads).items():
            neurite_seconds = times["automatic"]
            best = min(times.keys() - {"FAISS", "nanoflann"}, key=times.__getitem__)
            peer = min(("FAISS", "nanoflann"), key=times.__getitem__)
            ratios_to_best.append(neurite_seconds / times[best])
            peer_ratios.append(times[peer] / neurite_seconds)
            shape = f"{name} | {len(data) - get_query_count(data.shape[1])} | {data.shape[1]} | {k} | {batch}"
            ratios = f"{ratios_to_best[-1]:.2f} {best} | {peer_ratios[-1]:.2f} {peer}"
            print(f"| {shape} | {neurite_seconds * 1e6:.3g} | {ratios} |", flush=True)
    suboptimal_count = sum(ratio > 1.3 for ratio in ratios_to_best)
    print(f"\n{len(peer_ratios)} cases. Over our best: worst {max(ratios_to_best):.2f}, {suboptimal_count} above 1.3.")
    slower_count = sum(ratio < 1 / 1.1 for ratio in peer_ratios)
    summary = f"minimum {min(peer_ratios):.2f}, median {np.median(peer_ratios):.1f}"
    print(f"Peer over ours: {summary}, {slower_count} below 0.91.")


if __name__ == "__main__":
    main()
