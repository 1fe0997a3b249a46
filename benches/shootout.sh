#!/usr/bin/env bash
# Builds the shoot-out as target/shootout/release/shootout, and runs it with the given arguments.
set -euo pipefail
cd "$(dirname "$0")/.."

# Where a loop lands in memory can change its time by a third. These flags would make cargo rebuild
# everything else, hence the separate folder. CFLAGS is for flecs.
export RUSTFLAGS="-C llvm-args=-align-loops=64" CFLAGS=-falign-loops=64
exec cargo run --release --target-dir target/shootout -p pagemark-shootout --features peers -- "$@"
