#!/usr/bin/env bash
# Makes a new project outside the checkout, draws its first frame, and builds it for a board.
# Usage: check-starter.sh POSTERN [BOARD]. Set CARGO_TARGET_DIR to keep the build between runs.
set -euo pipefail
postern=$(realpath "$(command -v "$1")")
board=${2:-pico-display-pack}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$postern" new "$scratch/My game"
cd "$scratch/My game"
cargo run --release -- --frame frame.png
# A picture of one colour packs into about 1 KiB, and a textured room into far more.
[ "$(wc -c <frame.png)" -gt 20000 ] || { echo "the starter's first frame is blank" >&2; exit 1; }
"$postern" flash "$board"
[ "$(head -c 3 "my-game-$board.uf2")" = UF2 ]
