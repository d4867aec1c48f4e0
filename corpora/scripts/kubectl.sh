#!/usr/bin/env bash
# Writes samples in kubectl's formats, since real ones need a cluster.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version 'kubectl 1.31'
printf '%-32s%-8s%-19s%-14s%s\n' \
    NAME READY STATUS RESTARTS AGE \
    db-0 1/1 Running 0 3d \
    web-6d8f7b9c54-x2k7q 1/1 Running 0 2h \
    web-6d8f7b9c54-m4p9z 1/1 Running 0 2h \
    worker-5c7b8d9f66-q8r2t 0/1 CrashLoopBackOff '7 (2m ago)' 14m |
    record kubectl/get-pods 'kubectl -n shop get pods' 0 docs
record kubectl/describe-pod 'kubectl describe pod worker-5c7b8d9f66-q8r2t' 0 docs <<'EOF'
Name:             worker-5c7b8d9f66-q8r2t
Namespace:        shop
Status:           Running
Containers:
  worker:
    Image:          shop-worker:1.5.0
    State:          Waiting
      Reason:       CrashLoopBackOff
    Last State:     Terminated
      Reason:       OOMKilled
      Exit Code:    137
    Restart Count:  7
Events:
  Type     Reason   Age                 From     Message
  ----     ------   ----                ----     -------
  Normal   Started  12m (x4 over 14m)   kubelet  Started container worker
  Warning  BackOff  2m (x41 over 13m)   kubelet  Back-off restarting failed container
EOF
record kubectl/not-found 'kubectl logs web' 1 docs <<<'Error from server (NotFound): pods "web" not found'
for n in {100..199}; do
    echo "2026-01-01T10:0${n:1:1}:0${n:2}Z INFO sent receipt $n"
    if ((n == 160)); then echo '2026-01-01T10:06:00Z ERROR mail server refused receipt 161'; fi
done | record kubectl/logs 'kubectl logs deploy/worker' 0 docs
