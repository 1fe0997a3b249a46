# What the scripts of this folder begin with.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

# Neither pays off in a build that runs once.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

step() {
    printf '\n== %4d s: %s\n' "$SECONDS" "$*" >&2
    "$@"
}
