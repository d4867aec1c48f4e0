#!/usr/bin/env bash
# Times squeeze beside the cost of merely copying or storing its input, and measures its memory.
#
#   bench/side-by-side.sh SQUEEZE LOGS
#
# SQUEEZE is a release binary. LOGS is a file of real logs, which is repeated or cut to 100 MB.
# Needs hyperfine, zstd, jq and GNU time.
set -euo pipefail

squeeze=$(realpath "${1:?give the squeeze binary}")
logs=$(realpath "${2:?give a file of logs}")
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
ratio() {
    hyperfine --shell=none --warmup 2 --runs "$2" --export-json times.json "$3" "$4" >/dev/null 2>&1
    jq -r --arg title "$1" '.results | map(.median) |
        "\($title): \(.[1] / .[0] * 10 | round / 10) times (\(.[1] * 1e4 | round / 10) ms)"' times.json
}

ratio "2 KB against cat" 300 "cat 2kb" "$squeeze apply 2kb"
head -c 200 2kb | jq --raw-input --slurp '{hook_event_name: "PostToolUse", tool_name: "Bash",
    tool_input: {command: "cargo test"}, tool_response: {stdout: ., stderr: ""}}' >event
ratio "A hook on 200 bytes against cat" 300 "cat event" "$squeeze hook claude event"
ratio "100 KB against cat" 100 "cat 100kb" "$squeeze apply 100kb"
ratio "100 MB against zstd" 3 "zstd -1 --single-thread -c 100mb" "$squeeze apply 100mb"
for budget in 4000 none; do
    for _ in {1..10}; do cat 100mb; done |
        command time -f "1 GB piped in, budget $budget: %M KB of memory" \
            "$squeeze" apply --budget "$budget" >/dev/null
done
