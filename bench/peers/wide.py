"""Times every model and its peers on the shapes of bench/shapes.hpp, and prints the ratios, worst first."""

import argparse
import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from compare import BLAS_CHOICES, SCRIPT_DIRECTORY, SECONDS_PER_UNIT, capture_output, format_duration


def time_shapes(program: Path, pattern: str, threads: int, preload: str = "") -> dict[str, float]:
    """By shape. A program that has none of them prints nothing."""
    options = [f"--benchmark_filter=^wide:{pattern}", "--benchmark_min_time=0.1", "--benchmark_format=json"]
    runs = json.loads(capture_output([str(program), *options], threads, preload) or '{"benchmarks": []}')["benchmarks"]
    return {run["name"].split("/")[0]: run["real_time"] * SECONDS_PER_UNIT[run["time_unit"]] for run in runs}


def time_peers(
    binary_directory: Path, pattern: str, shapes: list[str], threads: int
) -> dict[str, list[tuple[float, str]]]:
    times_by_shape: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for preload in BLAS_CHOICES:
        for shape, seconds in time_shapes(binary_directory / "neurite-peers", pattern, threads, preload).items():
            times_by_shape[shape].append((seconds, "mlpack"))
        command = [sys.executable, str(SCRIPT_DIRECTORY / "wide_peers.py"), *shapes]
        for shape, times in json.loads(capture_output(command, threads, preload)).items():
            times_by_shape[shape] += [(seconds, peer) for peer, seconds in times.items()]
    return dict(times_by_shape)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary_directory", type=Path, help="the directory of the benchmark programs")
    parser.add_argument("pattern", nargs="?", default="", help="the calls to time, such as mlp_fit or kmeans")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--builds", type=Path, nargs="+", default=[], help="more builds of neurite-wide, to summarize")
    arguments = parser.parse_args()
    programs = [arguments.binary_directory / "neurite-wide", *arguments.builds]
    builds = {program: time_shapes(program, arguments.pattern, arguments.threads) for program in programs}
    neurite_seconds = builds[programs[0]]
    peers = time_peers(arguments.binary_directory, arguments.pattern, list(neurite_seconds), arguments.threads)
    fastest = {shape: min(times) for shape, times in peers.items() if times}

    print("| Call | Rows | Inputs | Width | Batch | Activation | Scalar | neurite | Fastest peer | Ratio |")
    print("|---" * 10 + "|")
    for shape in sorted(neurite_seconds, key=lambda shape: fastest.get(shape, (1e9,))[0] / neurite_seconds[shape]):
        cells = [*shape.split(":")[1:], format_duration(neurite_seconds[shape]), "none", ""]
        if shape in fastest:
            seconds, peer = fastest[shape]
            cells[-2:] = f"{peer} {format_duration(seconds)}", f"{seconds / neurite_seconds[shape]:.2f}"
        print(f"| {' | '.join(cells)} |")
    for program, times in builds.items():
        ratios = {shape: seconds / times[shape] for shape, (seconds, _) in fastest.items()}
        if ratios:
            slower_shapes = [f"{shape} {ratio:.2f}" for shape, ratio in ratios.items() if ratio < 1 / 1.1]
            summary = f"minimum {min(ratios.values()):.2f}, median {statistics.median(ratios.values()):.1f}"
            print(
                f"\n{program}: {len(ratios)} shapes, {summary}, {len(slower_shapes)} over 10% slower",
                *slower_shapes,
                sep="\n",
            )


if __name__ == "__main__":
    main()
