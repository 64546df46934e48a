"""Times neurite and its peers one after the other on each workload, and prints the ratios as a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).resolve().parent

# The ratio that each workload should reach: the fastest peer's time over ours.
TARGET_RATIOS = {"T1": 9, "T2": 6, "T3": 2.5, "T4": 5, "T5": 10, "T6": 8, "T7": 10, "P1": 6, "P2": 2, "P3": 1.3}
TARGET_RATIOS |= {"K1": 10, "K2": 15, "K3": 5, "K4": 4, "K5": 4, "K6": 4, "C1": 2, "B1": 3}
TARGET_RATIOS |= {"T8": 50, "kmeans": 2, "kmeans_wide": 2, "pnn": 2, "rbf": 2}

# MKL is slower on processors that are not Intel's, so each peer also runs with OpenBLAS in front of it.
BLAS_CHOICES = ["", f"{sys.prefix}/lib/libopenblas.so.0"]

SECONDS_PER_UNIT = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def capture_output(command: list[str], threads: int, preload: str = "") -> str:
    counts = {f"{name}_NUM_THREADS": str(threads) for name in ("OMP", "MKL", "OPENBLAS")}
    environment = os.environ | counts | {"LD_PRELOAD": preload}
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def run_benchmark(program: Path, workload: str, threads: int, preload: str = "") -> dict[str, float]:
    names = capture_output([str(program), "--benchmark_list_tests"], threads).splitlines()
    if not any(name.startswith(f"{workload}/") for name in names):
        return {}
    options = [f"--benchmark_filter=^{workload}/", "--benchmark_repetitions=3", "--benchmark_format=json"]
    runs = json.loads(capture_output([str(program), *options], threads, preload))["benchmarks"]
    return {
        run["name"].split("/")[1]: run["real_time"] * SECONDS_PER_UNIT[run["time_unit"]]
        for run in runs
        if run.get("aggregate_name") == "median"
    }


def measure_compile_seconds(library: str) -> float:
    flags = ["-std=c++23", "-O3", "-DNDEBUG", "-march=native", "-fopenmp", "-Wno-template-body", "-c", "-o", os.devnull]
    flags.append("-DNEURITE_COMPILED")  # as the target neurite::compiled defines it
    include_flags = [
        f"-I{SCRIPT_DIRECTORY.parent.parent / 'include'}",
        "-isystem/usr/include/eigen3",
        f"-idirafter{sys.prefix}/include",
    ]
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run(["g++", *flags, *include_flags, str(SCRIPT_DIRECTORY / f"compile_{library}.cpp")], check=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def collect_times(binary_directory: Path, workload: str, threads: int) -> dict[str, float]:
    if workload == "B1":
        return {library: measure_compile_seconds(library) for library in ("neurite", "mlpack")} if threads == 1 else {}
    times = run_benchmark(binary_directory / "neurite-bench", workload, threads)
    if "neurite" not in times:
        print(f"{workload} is skipped: its data is missing", file=sys.stderr)
        return {}
    for preload in BLAS_CHOICES:
        peers = run_benchmark(binary_directory / "neurite-peers", workload, threads, preload)
        peers |= json.loads(
            capture_output([sys.executable, str(SCRIPT_DIRECTORY / "python_peers.py"), workload], threads, preload)
        )
        times |= {name: min(seconds, times.get(name, seconds)) for name, seconds in peers.items()}
    return times


def format_duration(seconds: float) -> str:
    unit = next((name for name, size in SECONDS_PER_UNIT.items() if seconds < 999 * size), "s")
    return f"{seconds / SECONDS_PER_UNIT[unit]:.3g} {unit.replace('u', 'µ')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary_directory", type=Path, help="the directory of the benchmark programs")
    parser.add_argument("workloads", nargs="*", default=list(TARGET_RATIOS), help="such as T1 P2; all by default")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(TARGET_RATIOS):
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")

    print("| Workload | Threads | neurite | Fastest peer | Ratio | Goal | Others |\n|---|---|---|---|---|---|---|")
    for workload in arguments.workloads:
        for threads in arguments.threads:
            if not (times := collect_times(arguments.binary_directory, workload, threads)):
                continue
            neurite_seconds = times.pop("neurite")
            ranked = sorted(times, key=lambda name: (name == "stock Eigen", times[name]))  # a baseline, not a peer
            cells = [f"{name} {format_duration(times[name])}" for name in ranked]
            ratio = times[ranked[0]] / neurite_seconds
            goal = f"{TARGET_RATIOS[workload]}{'' if ratio >= TARGET_RATIOS[workload] else ', missed'}"
            row = [
                workload,
                str(threads),
                format_duration(neurite_seconds),
                cells[0],
                f"{ratio:.3g}",
                goal,
                ", ".join(cells[1:]),
            ]
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
