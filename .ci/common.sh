# What every step starts with.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
shared=$(realpath -m "${GRAZE3D_SHARED:-../shared}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The packages beside the crate share its build of the dependencies.
export CARGO_TARGET_DIR=$root/target CARGO_INCREMENTAL=0 RUSTDOCFLAGS='-D warnings'
# Nearly all of the time goes into compiling, and much of that into a crate's own link-time pass.
export CARGO_PROFILE_DEV_LTO=off CARGO_PROFILE_RELEASE_LTO=off

example() { "$CARGO_TARGET_DIR/debug/examples/$1" "${@:2}"; }
