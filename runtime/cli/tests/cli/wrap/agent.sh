#!/bin/sh
# Stands for an agent: notes what it was given, then runs each line of its input.
[ "$1" = login ] && exec cat login-status
printf '%s\n' "$@" > arguments
env > variables
echo ready
while read -r line; do eval "$line"; done
