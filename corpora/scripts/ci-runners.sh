#!/usr/bin/env bash
# Writes Jenkins and GitLab job logs: the runner's lines are imitated, the tool
# output is real. Run prove.sh first.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

sha=3f1c9a7be2d84c60a5f7d1e09b8c4a2d6e5f7081

# jenkins CASE TOOL/CASE
jenkins() {
    local code
    code=$(capture_field "$2" exit_code)
    {
        cat <<EOF
Started by an SCM change
[Pipeline] Start of Pipeline
[Pipeline] node
Running on agent-1 in /var/jenkins/workspace/shop
[Pipeline] {
[Pipeline] checkout
 > git rev-parse --resolve-git-dir /var/jenkins/workspace/shop/.git # timeout=10
 > git config remote.origin.url https://git.example.com/shop.git # timeout=10
 > git fetch --tags --force --progress -- https://git.example.com/shop.git # timeout=10
Checking out Revision $sha (origin/main)
 > git checkout -f $sha # timeout=10
[Pipeline] stage
[Pipeline] { (Test)
[Pipeline] sh
+ $(capture_field "$2" command)
$(cat "$CAPTURES/$2.txt")
[Pipeline] }
[Pipeline] // stage
[Pipeline] }
[Pipeline] // node
[Pipeline] End of Pipeline
EOF
        if ((code)); then
            printf 'ERROR: script returned exit code %d\nFinished: FAILURE\n' "$code"
        else
            echo 'Finished: SUCCESS'
        fi
    } | record "jenkins/$1" 'jenkins-cli console shop' "$code" docs
}

section() { printf 'section_start:1767261600:%s\r\e[0K\e[36;1m%s\e[0;m\n' "$1" "$2"; }
section_end() { printf 'section_end:1767261609:%s\r\e[0K' "$1"; }

# gitlab CASE TOOL/CASE
gitlab() {
    local code
    code=$(capture_field "$2" exit_code)
    {
        printf '\e[0KRunning with gitlab-runner 17.5.0 (66a723c3)\e[0;m\n'
        section prepare_executor 'Preparing the "docker" executor'
        printf 'Using Docker executor with image perl:5.36 ...\nPulling docker image perl:5.36 ...\n'
        echo "Using docker image sha256:$sha${sha:0:24} for perl:5.36 ..."
        section_end prepare_executor
        section get_sources 'Getting source from Git repository'
        printf 'Fetching changes with git depth set to 20...\nCreated fresh repository.\n'
        printf 'Checking out %s as detached HEAD (ref is main)...\nSkipping Git submodules setup\n' "${sha:0:8}"
        section_end get_sources
        section step_script 'Executing "step_script" stage of the job script'
        printf '\e[32;1m$ %s\e[0;m\n' "$(capture_field "$2" command)"
        cat "$CAPTURES/$2.txt"
        section_end step_script
        section cleanup_file_variables 'Cleaning up project directory and file based variables'
        section_end cleanup_file_variables
        if ((code)); then echo "ERROR: Job failed: exit code $code"; else echo 'Job succeeded'; fi
    } | record "gitlab/$1" 'glab ci trace' "$code" docs
}

version 'Jenkins 2.479'
jenkins pass prove/pass
jenkins fail prove/failures
version 'gitlab-runner 17.5.0'
gitlab pass prove/pass
gitlab fail prove/failures
