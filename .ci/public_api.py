#!/usr/bin/env python3
"""Prints the public API, one declaration a line, as rustdoc shows it with every feature on."""

import html
import json
import pathlib
import re
import shutil
import subprocess

HEADERS = re.compile(
    r'<pre class="rust item-decl">(.*?)</pre>|<h([34]) class="code-header">(.*?)</h\2>', re.S
)
# These follow from the fields, and rustdoc words them differently from one release to the next.
UNPROMISED = re.compile(r"\b(Freeze|\w*Unpin|\w*UnwindSafe|StructuralPartialEq) for\b")


def plain(markup):
    markup = re.sub(r'<summary.*?</summary>|<a [^>]*class="tooltip".*?</a>', "", markup, flags=re.S)
    text = html.unescape(re.sub(r"<[^>]+>", "", markup.replace("<div", " <div")))
    return re.sub(r",? ?\)", ")", " ".join(text.split()).replace("( ", "("))


def declarations(page):
    """The item, its impls and its own methods. A trait fixes the methods of its impls."""
    own = page.split('id="blanket-implementations"')[0]
    for item, level, header in HEADERS.findall(own):
        line = plain(item or header)
        if (level != "4" or line.startswith("pub ")) and not UNPROMISED.search(line):
            yield line


def main():
    metadata = subprocess.check_output(["cargo", "metadata", "--no-deps", "--format-version=1"])
    root = pathlib.Path(json.loads(metadata)["target_directory"]) / "doc" / "graze3d"
    shutil.rmtree(root, ignore_errors=True)
    subprocess.run(["cargo", "doc", "--quiet", "--no-deps", "--all-features"], check=True)
    for path in sorted(root.rglob("*.*.html")):
        page = path.read_text(encoding="utf-8")
        if 'http-equiv="refresh"' not in page:
            print("::".join([*path.relative_to(root).parts[:-1], path.name.split(".")[1]]))
            for line in declarations(page):
                print(f"    {line}")


if __name__ == "__main__":
    main()
