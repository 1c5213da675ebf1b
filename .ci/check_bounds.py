#!/usr/bin/env python3
"""Holds every error_bound to the certified range: check_bounds.py CASES ANSWERS."""

import json
import sys


def load(path):
    with open(path, encoding="utf-8") as lines:
        return {item["id"]: item for item in map(json.loads, filter(str.strip, lines))}


def claims(case, answer):
    """Each answered value with its bound, and the range that the truth is certified to lie in."""
    low, high = case["expect"]["separation"]
    yield "distance", answer["distance"], answer["error_bound"], max(low, 0), max(high, 0)
    if found := answer["penetration"]:
        yield "depth", found["depth"], found["error_bound"], max(-high, 0), max(-low, 0)


def main():
    cases, answers = map(load, sys.argv[1:3])
    checked = failed = 0
    for name, case in cases.items():
        if case["query"] != "pair":
            continue
        for field, value, bound, low, high in claims(case, answers[name]):
            checked += 1
            if value + bound < low or value - bound > high:
                failed += 1
                print(f"{name}: {field} {value} +- {bound} misses {low}..{high}")
    print(f"{failed} of {checked} error bounds miss the certified range")
    return 1 if failed or not checked else 0


if __name__ == "__main__":
    sys.exit(main())
