#!/usr/bin/env bash
# Writes samples in Docker's formats. Only the failure to connect is real (Debian: docker.io).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(docker --version)"
project shop
export DOCKER_CONFIG=$WORK/.docker DOCKER_HOST=unix://$WORK/docker.sock
unset DOCKER_CONTEXT
capture docker/no-engine 'docker ps'

digest() { sha256sum <<<"$1" | cut -c"1-${2:-64}"; }

row() { printf '%-15s%-22s%-25s%-16s%-28s%-26s%s\n' "$@"; }
{
    row 'CONTAINER ID' IMAGE COMMAND CREATED STATUS PORTS NAMES
    row "$(digest 1 12)" shop-web '"python -m shop"' '2 hours ago' 'Up 2 hours' '0.0.0.0:8000->8000/tcp' shop-web-1
    row "$(digest 2 12)" shop-worker '"python -m worker"' '2 hours ago' 'Exited (137) 5 minutes ago' '' shop-worker-1
    row "$(digest 3 12)" postgres:16-bookworm '"docker-entrypoint.sh"' '3 days ago' 'Up 2 hours (healthy)' 5432/tcp shop-db-1
} | record docker/ps 'docker ps -a' 0 docs
{
    printf '%-14s%-14s%-15s%-15s%s\n' REPOSITORY TAG 'IMAGE ID' CREATED SIZE
    for n in 1 2 3 4 5; do
        printf '%-14s%-14s%-15s%-15s%s\n' shop-web "1.$n.0" "$(digest "i$n" 12)" "$((7 - n)) weeks ago" "18${n}MB"
    done
} | record docker/images 'docker images' 0 docs

buildkit() {
    cat <<EOF
#0 building with "default" instance using docker driver

#1 [internal] load build definition from Dockerfile
#1 transferring dockerfile: 212B done
#1 DONE 0.0s

#2 [internal] load metadata for docker.io/library/python:3.12-slim
#2 DONE 1.1s

#3 [internal] load .dockerignore
#3 transferring context: 2B done
#3 DONE 0.0s

#4 [1/3] FROM docker.io/library/python:3.12-slim
EOF
    for n in 1 2 3 4; do
        echo "#4 sha256:$(digest $n) 0B / 1$n.20MB 0.1s"
        echo "#4 sha256:$(digest $n) 1$n.20MB / 1$n.20MB 0.9s done"
        echo "#4 extracting sha256:$(digest $n) 0.6s done"
    done
    printf '#4 DONE 3.4s\n\n#5 [2/3] COPY . /app\n#5 DONE 0.1s\n\n#6 [3/3] RUN python /app/check.py\n'
}
{
    buildkit
    cat <<EOF
#6 0.412 settings are valid
#6 DONE 0.5s

#7 exporting to image
#7 exporting layers 0.1s done
#7 writing image sha256:$(digest image) done
#7 naming to docker.io/library/shop done
#7 DONE 0.1s
EOF
} | record docker/build-pass 'docker build -t shop .' 0 docs
{
    buildkit
    cat <<'EOF'
#6 0.398 Traceback (most recent call last):
#6 0.398   File "/app/check.py", line 4, in <module>
#6 0.398     rate = RATES["GBP"]
#6 0.399 KeyError: 'GBP'
#6 ERROR: process "/bin/sh -c python /app/check.py" did not complete successfully: exit code: 1
------
 > [3/3] RUN python /app/check.py:
0.398 Traceback (most recent call last):
0.398   File "/app/check.py", line 4, in <module>
0.398     rate = RATES["GBP"]
0.399 KeyError: 'GBP'
------
Dockerfile:3
--------------------
   1 |     FROM python:3.12-slim
   2 |     COPY . /app
   3 | >>> RUN python /app/check.py
   4 |
--------------------
ERROR: failed to solve: process "/bin/sh -c python /app/check.py" did not complete successfully: exit code: 1
EOF
} | record docker/build-fails 'docker build -t shop .' 1 docs

pull() {
    echo '3.12-slim: Pulling from library/python'
    for state in 'Pulling fs layer' Waiting 'Verifying Checksum' 'Download complete' 'Pull complete'; do
        for n in 1 2 3 4; do echo "$(digest $n 12): $state"; done
    done
    echo "Digest: sha256:$(digest python)"
    echo 'Status: Downloaded newer image for python:3.12-slim'
}
pull | record docker/pull 'docker pull python:3.12-slim' 0 docs
record docker/classic-fails 'docker build -t shop .' 127 docs <<EOF
Sending build context to Docker daemon  18.43kB
Step 1/3 : FROM python:3.12-slim
$(pull)
 ---> $(digest a 12)
Step 2/3 : WORKDIR /app
 ---> Running in $(digest b 12)
Removing intermediate container $(digest b 12)
 ---> $(digest c 12)
Step 3/3 : RUN make assets
 ---> Running in $(digest d 12)
/bin/sh: 1: make: not found
The command '/bin/sh -c make assets' returned a non-zero code: 127
EOF

up() {
    echo ' db Pulling'
    for state in 'Pulling fs layer' Waiting 'Download complete' 'Pull complete'; do
        for n in 1 2 3 4 5 6; do echo " $(digest $n 12) $state"; done
    done
    printf ' db Pulled\n Network shop_default  Creating\n Network shop_default  Created\n'
    for state in Creating Created Starting Started; do
        printf ' Container shop-%s-1  %s\n' db $state web $state
    done
}
up | record docker/compose-up 'docker compose up -d' 0 docs
record docker/compose-fails 'docker compose up --exit-code-from web' 1 docs <<EOF
$(up)
Attaching to db-1, web-1
db-1   | LOG:  database system is ready to accept connections
web-1  | Traceback (most recent call last):
web-1  |   File "/app/shop.py", line 9, in <module>
web-1  |     url = settings["DATABASE_URL"]
web-1  | KeyError: 'DATABASE_URL'
web-1 exited with code 1
Aborting on container exit...
EOF

service_log() {
    for n in {100..199}; do
        echo "2026-01-01 10:0${n:1:1}:0${n:2} INFO GET /orders/$n 200"
        if ((n == 140)); then echo '2026-01-01 10:04:00 ERROR payment gateway timed out'; fi
    done
}
service_log | record docker/logs 'docker logs shop-web-1' 0 docs
