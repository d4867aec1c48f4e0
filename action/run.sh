#!/usr/bin/env bash
# Runs the commands under `squeeze ci`, and exits as they do. A passing log replaces the last one.
# shellcheck source=common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# The commands get the job's environment, without this step's variables.
export -n STEP_BINARY STEP_RUN STEP_JUNIT STEP_BUDGET STEP_DIRECTORY STEP_FOLDER STEP_GREEN

options=("--out=$STEP_FOLDER" "--command=$STEP_RUN")
[[ -z $STEP_BUDGET ]] || options+=("--budget=$STEP_BUDGET")
[[ ! -s $STEP_GREEN ]] || options+=("--against=$STEP_GREEN")
while read -r report; do
    [[ -z $report ]] || options+=("--junit=$report")
done <<<"${STEP_JUNIT//$'\r'/}"

script=$STEP_FOLDER.sh
printf '%s\n' "$STEP_RUN" >"$script"
cd -- "$STEP_DIRECTORY" || fail "the input 'working-directory' names no folder"
# As the runner starts a step whose shell is bash.
"$STEP_BINARY" ci "${options[@]}" -- "$BASH" --noprofile --norc -eo pipefail "$script"
cp "$STEP_FOLDER/full.log" "$STEP_GREEN" || echo "squeeze: this log is not kept" >&2
