#!/usr/bin/env bash
# Runs fuzz targets, one on each CPU: run.sh BUILD [NAME]... [--seconds S]
# BUILD/fuzz keeps each target's corpus for the next run, its log, and any input that failed.
set -euo pipefail
export program=$1/bin/fuzz work=$1/fuzz seconds=2
shift

fail() {
    echo "dev: $*" >&2
    exit 2
}

fuzz_one() {
    local name=$1 log=$work/$1.log
    mkdir -p "$work/$name"
    # libFuzzer's and the sanitizers' reports stay, and the product's own log is dropped.
    if "$program" "$name" "$work/$name" -max_total_time="$seconds" -timeout=25 -close_fd_mask=3 \
        -mutate_depth=2 -len_control=100 -artifact_prefix="$work/$name-" &>"$log"; then
        awk -v name="$name" '$2 == "DONE" {
            printf "%-10s %9d inputs, %5d edges\n", name, substr($1, 2), $4 }' "$log"
    else
        grep -Ev '^(#[0-9]|INFO:)|NEW_FUNC' "$log" | head -n 60
        echo "$name FAILED. To see it again: $program $name $(sed -n 's/.*unit written to //p' "$log")"
        return 1
    fi
}
export -f fuzz_one

known=$("$program" | xargs)
names=()
while (($#)); do
    if [[ $1 == --seconds ]]; then
        [[ ${2:-} =~ ^[1-9][0-9]{0,5}$ ]] || fail "--seconds needs a whole number from 1 to 999999"
        seconds=$2
        shift
    else
        [[ " $known " == *" $1 "* ]] || fail "there is no fuzz target \"$1\"; there are: $known"
        names+=("$1")
    fi
    shift
done

# A small quarantine lets memory be used again, and one input frees far less than this.
export ASAN_OPTIONS=quarantine_size_mb=32 UBSAN_OPTIONS=print_stacktrace=1
# shellcheck disable=SC2016 # the inner shell expands it
xargs -n 1 -P "$(nproc)" bash -c 'fuzz_one "$0"' <<<"${names[*]:-$known}" || exit 1
