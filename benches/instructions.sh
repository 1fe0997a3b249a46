#!/usr/bin/env bash
# Counts the instructions of the workloads in examples/instructions/ at two commits, or of
# examples/turn_instructions.rs without and with the check for watchers that ends each turn.
set -euo pipefail

fail() {
    echo "$*" >&2
    exit 1
}

word=
if [[ ${1:-} == --only && $# -ge 2 ]]; then
    word=$2
    shift 2
fi
if [[ $* == --wake-up-check ]]; then
    baseline="no check" edit=remove_wake_up_check
    shift
elif (($# == 1 || $# == 2)); then
    baseline=$1 edit=true
else
    fail "usage: $0 [--only WORD] REV [REV] | --wake-up-check   (one REV is compared with the working tree)"
fi
command -v valgrind >/dev/null || fail "valgrind is not installed"
cd "$(dirname "$0")/.."
for rev; do
    git rev-parse --quiet --verify "$rev^{commit}" >/dev/null || fail "no such commit: $rev"
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/program/src"
if (($#)); then
    cp benches/examples/instructions/*.rs "$work/program/src"
else
    cp benches/src/busy.rs "$work/program/src"
    cp benches/examples/turn_instructions.rs "$work/program/src/main.rs"
fi
cat >"$work/program/Cargo.toml" <<'TOML'
[package]
name = "instructions"
edition = "2024"

[dependencies]
pagemark = { path = "../export/runtime" }

# With more, unrelated code moves functions between units and so changes what is inlined.
[profile.release]
codegen-units = 1

[workspace]
TOML

# Writes the sources of commit $1, or of the working tree if that is empty, as a tar stream.
sources() {
    local paths=(Cargo.toml Cargo.lock macros runtime)
    if [[ $1 ]]; then git archive "$1" "${paths[@]}"; else tar -c "${paths[@]}"; fi
}

remove_wake_up_check() {
    local file=runtime/src/turns/round/mod.rs check=' || self.roster.sources() != 0' text
    text=$(<"$work/export/$file")
    [[ $text == *"$check"* && $text != *"$check"*"$check"* ]] ||
        fail "$file does not have '$check' exactly once"
    printf '%s\n' "${text/"$check"/}" >"$work/export/$file"
}

# Prints each workload's name, checksum and count for the sources of $1, as command $2 edits them.
count() {
    echo "counting ${1:-the working tree}" >&2
    # One path for both, since it enters type ids. `-m` dates the files now, so cargo rebuilds.
    rm -rf "$work/export"
    mkdir "$work/export"
    sources "$1" | tar -xm -C "$work/export"
    "$2"
    cp "$work/export/Cargo.lock" "$work/program"
    cargo build --quiet --release --manifest-path "$work/program/Cargo.toml" \
        --target-dir "$work/target" 2>"$work/log" || fail "$(<"$work/log")"

    local program=$work/target/release/instructions names name checksum total
    names=$("$program" | grep -F -- "$word") || fail "no workload has '$word' in its name"
    while read -r name; do
        checksum=$(valgrind --quiet --tool=callgrind --toggle-collect='instructions::counted*' \
            --callgrind-out-file="$work/profile" "$program" "$name")
        total=$(awk '$1 == "totals:" { print $2 }' "$work/profile")
        ((total > 0)) || fail "$name: callgrind counted nothing"
        printf '%s\t%s\t%s\n' "$name" "$checksum" "$total"
    done <<<"$names"
}

count "${1:-}" "$edit" >"$work/before"
count "${2:-}" true >"$work/after"

paste "$work/before" "$work/after" | awk -F '\t' -v before="$baseline" -v after="${2:-working tree}" '
    BEGIN {
        row = "| %-32s | %12s | %12s | %10s | %-10s |\n"
        printf row, "work", before, after, "difference", "≤ +1%"
        rule = sprintf(row, "", "", "", "", "")
        gsub(/ /, "-", rule)
        printf "%s", rule
    }
    $2 != $5 {
        print $1 ": the two builds did different work" >"/dev/stderr"
        exit 1
    }
    {
        percent = ($6 / $3 - 1) * 100
        printf row, $1, $3, $6, sprintf("%+.2f%%", percent), (percent <= 1 ? "met" : "**missed**")
    }'
