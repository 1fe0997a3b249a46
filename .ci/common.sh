# What the scripts of this folder begin with.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

step() {
    printf '\n== %4d s: %s\n' "$SECONDS" "$*" >&2
    "$@"
}
