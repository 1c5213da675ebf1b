#!/usr/bin/env python3
"""Fails if a declaration of the released listing is gone from the current one, or has changed.

Usage: api_floor.py RELEASED CURRENT, both written by public_api.py.
"""

import re
import sys

OPEN_TYPE = re.compile(r"(#\[non_exhaustive\] ?pub (?:struct|enum) [^{]*)\{(.*)\}$")


def members(body):
    """The fields or variants of a type: its body, split at the commas outside any bracket."""
    depth, member = 0, ""
    for letter in body.replace("->", "\u2192") + ",":
        depth += (letter in "{(<[") - (letter in "})>]")
        if letter == "," and depth == 0:
            yield member.strip()
            member = ""
        else:
            member += letter


def promises(path):
    """Each declaration with its item. A non-exhaustive type may grow, so its members count singly."""
    item = impl = ""
    with open(path, encoding="utf-8") as listing:
        for line in listing:
            text = line.strip()
            if not line.startswith(" "):
                item, impl = text, ""
            elif text.startswith("impl"):
                impl = text
            if open_type := OPEN_TYPE.match(text):
                for member in members(open_type[2]):
                    if member and not member.startswith("/*"):
                        yield item, open_type[1], member
            else:
                # The bounds of its impl are part of a method's signature.
                yield item, impl, text


def main():
    current = set(promises(sys.argv[2]))
    broken = [promise for promise in promises(sys.argv[1]) if promise not in current]
    for item, _, text in broken:
        print(f"released, but gone or changed: {item}: {text}")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
