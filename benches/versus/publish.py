"""Rewrites the published figures from the output of whole runs, one file a seed.

    python3 benches/versus/publish.py seed0.txt seed1.txt seed2.txt

It replaces the two ratio tables of docs/performance.md, the chart, and the README's table.
"""

import math
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, median

ROOT = Path(__file__).resolve().parents[2]
FAMILIES = {
    "frame": "A frame of 10,000 or 100,000 moving objects",
    "query": "Rays, points, overlaps and sweeps in a scene",
    "contacts": "Manifolds from scratch, 1 cm deep",
    "resting": "A frame of stacks, with manifolds kept",
    "character": "A step in a level, against Rapier's controller",
    "pair": "Four queries on 28 pairs of convex shapes",
    "ray": "The first hit and its normal",
    "contains": "Whether an object holds a point",
    "nearest": "The nearest point of an object",
    "aabb": "The least world box",
    "intersects": "Whether a body touches a prop",
    "distance": "How far it is",
    "closest": "The closest points",
    "penetration": "Its depth, a hundredth of its size",
    "sweep": "When it hits",
    "spin": "The same, as it turns by a radian",
    "mesh": "A capsule in a level, two models, building and deforming",
    "voxels": "Rays, contacts, other queries and edits",
    "build": "Hulls, meshes, height fields, compounds and scenes",
}
OWN = {
    "own/threads": "100,000 objects with depth: one thread over two",
    "own/affine": "Distance of boxes and hulls: rigid over sheared",
    "own/growth": "Time an object: at 10,000 over at 100,000",
    "own/bullets": "Two frames of 10,000 objects, over the impacts of 1,000 bullets among them",
    "own/impacts": "The same, with the impacts of every pair listed",
    "own/rollback": "200 moving objects among 50,000: `clone` over `clone_from`",
    "own/shift": "50,000 objects: an update that moves none, over `shift_origin`",
    "own/skeletons": "Posing 200 skeletons of 16 hitboxes: separate objects over compounds",
}
# The README gives the geometric mean of the rows that each pattern matches.
HEADLINES = {
    "A frame of 10,000 moving objects": "frame/simple",
    "Contact manifolds, from scratch": "contacts/mean",
    "A frame of resting stacks": "resting/mean",
    "A character's step, against Rapier": "character/.*",
    "A query on two convex shapes": "pair/.*",
    "A ray at a mesh": "ray/(level|model)",
    "A capsule against a level": "mesh/(penetration|sweep)",
    "Building a mesh": "mesh/build",
}
LEFT, DECADE, STEP, TOP = 230, 300, 22, 34


def read(paths: list[str]) -> dict[str, float]:
    """Each row's median ratio."""
    ratios = defaultdict(list)
    for path in paths:
        for name, ratio in re.findall(r"^(\w+/\S+) .* ([\d.]+)$", Path(path).read_text(), re.M):
            ratios[name].append(max(float(ratio), 0.005))
    return {name: median(values) for name, values in ratios.items()}


def mean(rows: dict[str, float]) -> float:
    """Rows that sum others up count only where they stand alone."""
    plain = [ratio for name, ratio in rows.items() if not name.endswith(("/worst", "/mean"))]
    return geometric_mean(plain or rows.values())


def matching(rows: dict[str, float], pattern: str) -> dict[str, float]:
    return {name: ratio for name, ratio in rows.items() if re.fullmatch(pattern, name)}


def shown(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 1.5 else 1 if ratio < 10 else 0}f}"


def replace_table(path: str, first_heading: str, lines: list[str]) -> None:
    """Keeps the table's two heading lines."""
    file = ROOT / path
    table = re.compile(rf"^(\| {re.escape(first_heading)}.*\n.*\n)(?:\|.*\n)*", re.M)
    text, count = table.subn(lambda found: found[1] + "\n".join(lines) + "\n", file.read_text("utf-8"))
    if count != 1:
        sys.exit(f"{path} has {count} tables that start with {first_heading}")
    file.write_text(text, "utf-8")


def chart(families: dict[str, dict[str, float]]) -> str:
    def x_of(ratio: float) -> float:
        return round(LEFT + DECADE * math.log10(max(ratio, 0.35)), 1)

    bottom = TOP + STEP * len(families)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="740" height="{bottom + 26}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20">Times as fast as parry, on a log scale. A bar is the mean of a family, and a black mark its lowest row.</text>',
    ]
    for ratio in (0.5, 1, 2, 5, 10, 20):
        parts.append(f'<path d="M{x_of(ratio)} {TOP}V{bottom}" stroke="{"#888" if ratio == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x_of(ratio)}" y="{bottom + 16}" text-anchor="middle">{ratio}</text>')
    for index, (family, rows) in enumerate(families.items()):
        y, end = TOP + STEP * index, x_of(mean(rows))
        parts.append(f'<text x="10" y="{y + 15}">{family}</text>')
        parts.append(f'<path d="M{LEFT} {y + 11}H{end}" stroke="#3b7fc4" stroke-width="14"/>')
        parts.append(f'<path d="M{x_of(min(rows.values()))} {y + 1}v20" stroke="black" stroke-width="2"/>')
        parts.append(f'<text x="{max(end, LEFT) + 6}" y="{y + 15}">{shown(mean(rows))}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    rows = read(sys.argv[1:])
    if not rows:
        sys.exit(__doc__)
    if unknown := {name.split("/")[0] for name in rows} - {*FAMILIES, "own", "all", "cliff"}:
        sys.exit(f"FAMILIES does not describe {sorted(unknown)}")
    families = {family: found for family in FAMILIES if (found := matching(rows, f"{family}/.*"))}
    lines = []
    for family, found in families.items():
        lowest = min(found, key=found.get)
        slower = sum(ratio < 1 for ratio in found.values())
        cells = [f"`{family}/`", FAMILIES[family], shown(mean(found)), f"{shown(found[lowest])}, `{lowest}`"]
        lines.append(f"| {' | '.join(cells)} | {slower} of {len(found)} |")
    replace_table("docs/performance.md", "Family", lines)
    own = [f"| `{name}` | {work} | {shown(rows[name])} |" for name, work in OWN.items() if name in rows]
    replace_table("docs/performance.md", "Row | Work, against graze3d", own)
    headlines = {work: matching(rows, pattern) for work, pattern in HEADLINES.items()}
    lines = [f"| {work} | {shown(mean(found))} |" for work, found in headlines.items() if found]
    replace_table("README.md", "Against parry", lines)
    (ROOT / "docs/performance.svg").write_text(chart(families), "utf-8")


if __name__ == "__main__":
    main()
