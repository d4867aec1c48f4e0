#!/usr/bin/env bash
# Captures ShellCheck (Debian: shellcheck).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(shellcheck --version | sed -n 's/^version: /ShellCheck /p')"
project shop
put deploy.sh <<'EOF'
#!/bin/bash
target=$1
unused=3
cd $target
for file in $@; do
    cp $file "$target/backup"
done
EOF
printf '#!/bin/sh\necho ready\n' >ready.sh
capture shellcheck/pass 'shellcheck ready.sh'
capture shellcheck/findings 'shellcheck deploy.sh'
capture shellcheck/no-such-file 'shellcheck missing.sh'
