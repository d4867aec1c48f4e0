#!/usr/bin/env bash
# Captures apt on Debian. Needs root: it installs and removes the package hello.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export DEBIAN_FRONTEND=noninteractive
version "$(apt-get --version | sed -n 1p)"
project box
# shellcheck disable=SC2016 # The variable is apt's.
mapfile -t mirrors < <(apt-get indextargets --format '$(REPO_URI)' | sort -u)
hide_registry "${mirrors[@]}"
if dpkg -s hello &>/dev/null; then
    echo 'hello is installed already' >&2
    exit 1
fi
capture apt/install 'apt-get install -y hello'
capture apt/remove 'apt-get remove -y hello'
capture apt/simulate 'apt-get install -s --no-install-recommends cowsay'
capture apt/conflict 'apt-get install -s postfix exim4-daemon-light'
capture apt/unknown-package 'apt-get install -s shop-server'
