#!/usr/bin/env bash
# Writes a sample in the format of systemd's journal.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'systemd 252'
{
    echo 'Jan 01 10:00:00 server systemd[1]: Started shop.service - Shop.'
    for n in {10..59}; do echo "Jan 01 10:00:$n server shop[812]: served order $n"; done
    cat <<'EOF'
Jan 01 10:01:00 server shop[812]: OSError: [Errno 28] No space left on device
Jan 01 10:01:00 server systemd[1]: shop.service: Main process exited, code=exited, status=1/FAILURE
Jan 01 10:01:00 server systemd[1]: shop.service: Failed with result 'exit-code'.
EOF
} | record journalctl/unit 'journalctl -u shop --no-pager' 0 docs
