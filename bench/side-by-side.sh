#!/usr/bin/env bash
# Times squeeze beside the cost of merely copying or storing its input, and measures its memory.
#
#   bench/side-by-side.sh SQUEEZE LOGS [REPOSITORY QUERY]
#
# SQUEEZE is a release binary. LOGS is a file of real logs, which is repeated or cut to 100 MB.
# With a repository and a question about it, `context` is timed beside a search of it.
# Needs hyperfine, zstd, jq, ripgrep and GNU time.
set -euo pipefail

squeeze=$(realpath "${1:?give the squeeze binary}")
logs=$(realpath "${2:?give a file of logs}")
repository=${3:+$(realpath "$3")}
captures=$(realpath "$(dirname "$0")/../corpora/captures")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export SQUEEZE_HOME=$work/home

[[ -s $logs ]] || { echo "$logs is empty" >&2; exit 2; }
head -c 2048 "$captures/cargo/test-pass.txt" >2kb
cp "$captures/cargo/test-one-panic.txt" 100kb
touch 100mb
while (($(wc -c <100mb) < 100000000)); do cat "$logs" >>100mb; done
truncate -s 100000000 100mb

# ratio TITLE RUNS REFERENCE COMMAND
# The two take turns, since a shared machine's speed drifts.
ratio() {
    for _ in {1..9}; do
        hyperfine --shell=none --warmup 1 --runs "$2" --export-json times.json "$3" "$4" >/dev/null 2>&1
        jq -c '.results | map(.median) | [.[1] / .[0], .[1]]' times.json
    done | jq -rs --arg title "$1" 'sort[4] |
        "\($title): \(.[0] * 10 | round / 10) times (\(.[1] * 1e4 | round / 10) ms)"'
}

ratio "2 KB against cat" 60 "cat 2kb" "$squeeze apply 2kb"
head -c 200 2kb | jq --raw-input --slurp '{hook_event_name: "PostToolUse", tool_name: "Bash",
    tool_input: {command: "cargo test"}, tool_response: {stdout: ., stderr: ""}}' >event
ratio "A hook on 200 bytes against cat" 60 "cat event" "$squeeze hook claude event"
ratio "100 KB against cat" 20 "cat 100kb" "$squeeze apply 100kb"
ratio "100 MB against zstd" 1 "zstd -1 --single-thread -c 100mb" "$squeeze apply 100mb"
for budget in 4000 none; do
    for _ in {1..10}; do cat 100mb; done |
        command time -f "1 GB piped in, budget $budget: %M KB of memory" \
            "$squeeze" apply --budget "$budget" >/dev/null
done

if [[ -n $repository ]]; then
    printf '%s' "${4:?give a query}" >query
    export squeeze repository
    # shellcheck disable=SC2016 # The timed shell expands these.
    search='rg --count import "$repository"' context='"$squeeze" context --root "$repository" --query - <query'
    ratio "A warm context against rg" 3 "sh -c '$search'" "sh -c '$context'"
    ratio "A cold context against rg" 1 "sh -c '$search'" "sh -c 'rm -rf home; $context'"
    rm -rf home
    command time -f "A cold context: %M KB of memory" sh -c "$context 2>/dev/null" >/dev/null
fi
