"""Draws the ratios in docs/performance.md as docs/performance.svg. Run it after editing the table."""

import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(r"^\| `((?:frame|pair|ray|mesh)/\w+)` \|.*\| ([\d.]+) \([^|]*\) \|$", re.M)
LEFT, DECADE, STEP, TOP = 190, 380, 22, 34


def x_of(ratio: float) -> float:
    return round(LEFT + DECADE * math.log10(ratio), 1)


def main() -> None:
    rows = ROW.findall((DOCS / "performance.md").read_text(encoding="utf-8"))
    bottom = TOP + STEP * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{bottom + 26}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20">Times as fast as parry, on a log scale.</text>',
    ]
    for ratio in (1, 2, 5, 10, 20):
        parts.append(f'<path d="M{x_of(ratio)} {TOP}V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{x_of(ratio)}" y="{bottom + 16}" text-anchor="middle">{ratio}</text>')
    for index, (name, ratio) in enumerate(rows):
        y, end = TOP + STEP * index, x_of(float(ratio))
        parts.append(f'<text x="10" y="{y + 15}">{name}</text>')
        parts.append(f'<path d="M{LEFT} {y + 11}H{end}" stroke="#3b7fc4" stroke-width="14"/>')
        parts.append(f'<text x="{max(end, LEFT) + 6}" y="{y + 15}">{ratio}</text>')
    (DOCS / "performance.svg").write_text("\n".join([*parts, "</svg>\n"]), encoding="utf-8")


if __name__ == "__main__":
    main()
