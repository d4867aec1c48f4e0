#!/usr/bin/env bash
# Chooses the folders and the cache key of this job, and whether its log is one to keep.
# shellcheck source=common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

# The runner does not enforce `required`.
[[ $STEP_RUN == *[![:space:]]* ]] || fail "the input 'run' is empty"
[[ $STEP_COMPARE == true || $STEP_COMPARE == false ]] || fail "the input 'compare' is neither true nor false"

job=$(printf '%s\0' "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$STEP_MATRIX" "$RUNNER_OS" "$RUNNER_ARCH" \
    "$STEP_DIRECTORY" "$STEP_RUN" | digest | cut -c 1-24)
mkdir -p "$(temporary)/$job"
output folder "$(temporary)/$job/out"
output green "$(temporary)/$job/green.log"
# An entry cannot be replaced, so each run has its own key, and the prefix finds the newest.
output prefix "squeeze-green-$job-"
output key "squeeze-green-$job-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
output compares "$STEP_COMPARE"

# Other events, such as pull_request_target, name the default branch while they test other code.
case $GITHUB_EVENT_NAME:$GITHUB_REF in
schedule:* | "push:refs/heads/$STEP_DEFAULT_BRANCH" | "workflow_dispatch:refs/heads/$STEP_DEFAULT_BRANCH")
    output keeps "$STEP_COMPARE"
    ;;
*) output keeps false ;;
esac
