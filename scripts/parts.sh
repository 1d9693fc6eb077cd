# shellcheck shell=bash disable=SC2154
# What .ci/run and scripts/test-gpu share: parts that pass, fail or are skipped, and the cases that lie outside the
# repository. It follows setup.sh.

notes=$(mktemp -d)
trap 'rm -r "$notes"' EXIT

cases=$root/../shared
skipped=77  # the exit code of a part whose cases are not there

# part NAME COMMAND...
part() {
    local start=$SECONDS outcome=passed
    echo "=== $1"
    ("${@:2}") || if (($? == skipped)); then outcome=skipped; else outcome=FAILED; fi
    printf '%-20s %-7s %5d s\n' "$1" $outcome $((SECONDS - start)) >>"$notes/summary"
}

all_passed() { ! grep -q FAILED "$notes/summary"; }

summarize() {
    echo "=== summary"
    cat "$notes/summary"
    printf '%-28s %5d s\n' total $SECONDS
    all_passed
}

# check_cases FOLDER ARGUMENT...: runs the checker in that folder of the cases on $NEFSIM.
check_cases() {
    [[ -f $cases/$1/check ]] || return $skipped
    "$python" "$cases/$1/check" "$NEFSIM" "${@:2}"
}

# check_faults COMMAND...: that is pytest, in a Python that has the package and Nengo.
check_faults() {
    [[ -d $cases/faults ]] || return $skipped
    "$@" "$cases"/faults/test_{reach,results,silent}.py
}
