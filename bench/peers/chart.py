"""Draws docs/speed.svg from the table of ratios in docs/performance.md."""

import math
from html import escape
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).resolve().parents[2] / "docs"
LEFT_MARGIN, DECADE_WIDTH, ROW_HEIGHT, TOP_MARGIN = 370, 170, 20, 40


def read_ratios() -> list[tuple[str, float]]:
    section = (DOCS_DIRECTORY / "performance.md").read_text().split("## Against the peers")[1].split("\n## ")[0]
    rows = [[cell.strip() for cell in line.split("|")] for line in section.splitlines() if line.startswith("| ")]
    name, ratio = rows[0].index("Workload"), rows[0].index("Ratio")
    return [(row[name], float(row[ratio].strip("*"))) for row in rows[1:]]


def get_x_position(ratio: float) -> int:
    return round(LEFT_MARGIN + DECADE_WIDTH * math.log10(ratio))


def main() -> None:
    rows = read_ratios()
    bottom = TOP_MARGIN + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {bottom + 30}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="white"/>',
        '<text x="380" y="22" text-anchor="middle" font-size="15">'
        "Times faster than the fastest peer, on one thread</text>",
    ]
    for tick in (1, 2, 5, 10, 20, 50, 100):
        parts.append(f'<path d="M{get_x_position(tick)} {TOP_MARGIN - 4}V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{get_x_position(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>')
    for n, (name, ratio) in enumerate(rows):
        y, end = TOP_MARGIN + ROW_HEIGHT * n, get_x_position(ratio)
        color = "#0072b2" if ratio >= 1 else "#d55e00"
        parts.append(f'<text x="{LEFT_MARGIN - 16}" y="{y + 11}" text-anchor="end">{escape(name)}</text>')
        parts.append(f'<path d="M{LEFT_MARGIN} {y + 7}H{end}" stroke="{color}" stroke-width="14"/>')
        parts.append(f'<text x="{max(end, LEFT_MARGIN) + 5}" y="{y + 11}">{ratio:g}</text>')
    (DOCS_DIRECTORY / "speed.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
