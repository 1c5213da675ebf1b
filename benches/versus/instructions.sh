#!/bin/sh
# Prints the instructions that graze3d runs in each row, for comparing two commits on a noisy machine.
# Usage: instructions.sh BINARY [PREFIX] [OPTIONS]. It needs valgrind.
set -eu
dumps=$(mktemp -d)
trap 'rm -r "$dumps"' EXIT
valgrind -q --tool=callgrind --callgrind-out-file="$dumps/row" \
    --toggle-collect='*::own_side' --dump-before='*::end_row' "$@" --count >"$dumps/names"
row=0
while read -r name _; do
    row=$((row + 1))
    echo "$name $(sed -n 's/^totals: //p' "$dumps/row.$row")"
done <"$dumps/names"
