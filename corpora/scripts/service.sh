#!/usr/bin/env bash
# Captures long outputs about a made-up web shop, for the questions: its tests, logs and history.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

project service
use_venv pytest
put app/core.py <<'EOF'
import datetime
import json
import sqlite3

USERS = {"ada": {"role": "viewer"}}


def login(name, token_age):
    if token_age > 3600:
        raise PermissionError("401 Unauthorized: bearer token expired")
    return USERS[name]


def save(rows):
    db = sqlite3.connect(":memory:")
    db.execute("create table customers (email text unique)")
    db.executemany("insert into customers values (?)", rows)


def thumbnail(path):
    from app.imaging import resize

    return resize(path)


def mean(values):
    return sum(values) / len(values)


def read_hook(body):
    return json.loads(body)["event"]


def due(day):
    return datetime.datetime.strptime(day, "%Y-%m-%d")


def call_carrier(seconds):
    raise TimeoutError(f"carrier API gave no reply within {seconds}s")


def depth(node):
    return 1 + depth(node)
EOF
echo 'def crop(path): ...' | put app/imaging.py
put tests/test_service.py <<'EOF'
import pytest

from app import core


@pytest.mark.parametrize("area", ["cart", "search", "stock", "refund", "coupon", "wishlist"])
@pytest.mark.parametrize("action", ["list", "create", "update", "remove", "export", "count"])
def test_route(area, action):
    assert area and action


def test_session_renewal():
    assert core.login("ada", 7200)


def test_signup_twice():
    core.save([("a@example.com",), ("a@example.com",)])


def test_product_picture():
    assert core.thumbnail("bolt.png")


def test_rating_of_new_product():
    assert core.mean([]) == 0


def test_webhook_body():
    assert core.read_hook("{'event': 'paid'}") == "paid"


def test_invoice_due():
    assert core.due("31/01/2026").day == 31


def test_shipping_quote():
    assert core.call_carrier(30)


def test_pagination_last_page():
    assert list(range(25))[20:30] == list(range(20, 26))


def test_customer_name():
    assert b"Zo\xeb".decode() == "Zoë"


def test_health_endpoint():
    assert True


@pytest.mark.skip(reason="the sandbox of the bank is down")
def test_direct_debit():
    pass
EOF
version "$(pytest --version)"
capture pytest/many-kinds 'python -m pytest -v'
version "$(python --version)"

put serve.py <<'EOF'
import json
import logging
import random
import sys

from app import core

random.seed(7)
clock = 1767261600.0


class Lines(logging.Formatter):
    def format(self, record):
        fields = {"time": self.formatTime(record), "level": record.levelname.lower()}
        return json.dumps(fields | {"logger": record.name, "msg": record.getMessage()})


def stamp(record):
    global clock
    clock += random.random() * 3
    record.created, record.msecs = clock, clock % 1 * 1000
    return True


handler = logging.StreamHandler()
handler.addFilter(stamp)
plain = logging.Formatter("%(asctime)s %(levelname)s [%(name)s] %(message)s")
handler.setFormatter(Lines() if "--json" in sys.argv else plain)
logging.basicConfig(level="INFO", handlers=[handler])
log = logging.getLogger


def attempt(name, message, work):
    try:
        work()
    except Exception:
        log(name).exception(message)


EVENTS = {
    0: lambda: log("main").info("shop 4.12.1 listening on 0.0.0.0:8443"),
    1: lambda: log("db").info("connected to orders-primary, pool size 20"),
    31: lambda: log("cache").warning("evicted 1200 keys, memory at 94%"),
    48: lambda: attempt("worker", "job 881 gave up", lambda: core.thumbnail("nut.png")),
    66: lambda: log("auth").warning("wrong password for user mallory from 203.0.113.9"),
    67: lambda: log("auth").warning("wrong password for user mallory from 203.0.113.9"),
    69: lambda: log("auth").warning("account mallory locked for 15 minutes"),
    90: lambda: log("db").warning("statement took 8412 ms: SELECT * FROM orders WHERE note LIKE $1"),
    104: lambda: log("http").error("POST /checkout 502 31ms request=r-5150"),
    121: lambda: attempt("hooks", "cannot handle delivery 77", lambda: core.read_hook("<html>")),
    140: lambda: log("tls").warning("certificate for shop.example.com expires in 6 days"),
    163: lambda: log("config").info("reloaded; feature gift_cards is now on"),
    180: lambda: log("backup").error("write /var/backups/orders.tar: no space left on device"),
    199: lambda: log("main").info("received SIGTERM, draining 3 connections"),
}
for n in range(200):
    path = random.choice(["/cart", "/search", "/products", "/orders", "/health"])
    request = f"GET {path} 200 {random.randint(3, 90)}ms request=r-{1000 + n}"
    EVENTS.get(n, lambda: log("http").info(request))()
EOF
capture python/service-log 'python serve.py'
capture python/service-json-lines 'python serve.py --json'

version "$(jq --version)"
jq -Rn '{total: 24, page: 1, next_cursor: "c-0042", items: [inputs | split("|")] | to_entries | map(
    {number: (.key + 301), title: .value[0], state: .value[1], labels: [.value[2]],
     assignee: {login: .value[3], team: "shop"}, comments: (.key * 7 % 11)})}' >issues.json <<'EOF'
Checkout button hidden on small screens|closed|frontend|dev-a
Rounding is off by one cent for split payments|open|billing|dev-b
Search ignores accents|open|search|dev-c
Upgrade the database driver|closed|chore|dev-a
Password reset mail never arrives|open|accounts|dev-d
Memory grows without bound in the image worker|open|performance|dev-b
Add a dark theme|closed|frontend|dev-c
Coupons can be redeemed twice|open|security|dev-e
Document the export format|closed|docs|dev-a
Wishlist order is random|closed|frontend|dev-c
Invoices lack the VAT number|closed|billing|dev-b
Sitemap lists deleted products|open|search|dev-d
Flaky test for stock reservations|open|chore|dev-a
Translate the footer|closed|frontend|dev-c
Session cookie lacks the Secure flag|closed|security|dev-d
Parcel tracking link is dead|open|shipping|dev-b
Remove the old admin pages|closed|chore|dev-a
Product page takes nine seconds to load|open|performance|dev-c
Allow several delivery addresses|open|shipping|dev-d
Newsletter opt-out is ignored|closed|accounts|dev-b
Typo on the returns page|closed|docs|dev-c
Gift cards cannot be topped up|open|billing|dev-a
Keyboard focus is lost in the menu|open|frontend|dev-d
Nightly import skips the last row|closed|chore|dev-b
EOF
capture jq/issues 'jq . issues.json'

put compose.yaml <<'EOF'
name: shop
services:
  web:
    image: shop/web:4.12.1
    ports:
      - "8443:8443"
    environment:
      LOG_LEVEL: info
      SESSION_TTL: 3600
      FEATURE_GIFT_CARDS: "false"
    depends_on:
      - postgres
      - redis
    healthcheck:
      test: ["CMD", "curl", "-f", "https://localhost:8443/health"]
      interval: 15s
      retries: 4
    deploy:
      replicas: 3
      resources:
        limits:
          cpus: "1.5"
          memory: 768M
  worker:
    image: shop/worker:4.12.1
    command: ["python", "-m", "app.worker", "--queues", "mail,images"]
    environment:
      LOG_LEVEL: warning
      CONCURRENCY: 8
      SMTP_HOST: mail
    restart: on-failure
    deploy:
      replicas: 2
      resources:
        limits:
          cpus: "2"
          memory: 2G
  postgres:
    image: postgres:16.4
    shm_size: 256m
    environment:
      POSTGRES_DB: orders
      POSTGRES_USER: shop
    volumes:
      - orders:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready"]
      interval: 5s
      retries: 10
  redis:
    image: redis:7.4
    command: ["redis-server", "--maxmemory-policy", "allkeys-lru"]
    ports:
      - "6379:6379"
  search:
    image: opensearchproject/opensearch:2.17.0
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ulimits:
      nofile:
        soft: 65536
        hard: 65536
    volumes:
      - index:/usr/share/opensearch/data
  mail:
    image: axllent/mailpit:v1.20
    ports:
      - "8025:8025"
    profiles:
      - development
  gateway:
    image: nginx:1.27
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./certs:/etc/nginx/certs:ro
    logging:
      driver: json-file
      options:
        max-size: 20m
        max-file: "5"
  metrics:
    image: prom/prometheus:v2.54.1
    command: ["--storage.tsdb.retention.time=30d"]
    ports:
      - "9090:9090"
    networks:
      - internal
  backup:
    image: shop/backup:1.3.0
    environment:
      SCHEDULE: "30 2 * * *"
      BUCKET: shop-archive
      KEEP_DAYS: 14
    depends_on:
      - postgres
volumes:
  orders: {}
  index: {}
networks:
  internal:
    internal: true
    ipam:
      config:
        - subnet: 172.28.0.0/16
EOF
version "$(cat --version | sed -n 1p)"
capture cat/compose 'cat compose.yaml'

project history
git init --quiet --initial-branch main
cp ../service/compose.yaml ../service/app/core.py .
printf '%s\n' '[http]' 'port = 8443' 'read_timeout = 30' 'keepalive = true' '' '[mail]' \
    'sender = "shop@example.com"' 'attempts = 3' >settings.toml
printf '%s\n' flask==3.0.2 requests==2.31.0 pillow==10.2.0 celery==5.3.6 >requirements.txt
git add . && git commit --quiet -m 'Import the shop'
git tag start
day=1
change() {
    sed -i "$3" "$2"
    GIT_AUTHOR_DATE="2026-02-$((++day))T10:00:00Z" git commit --quiet -am "$1"
}
change 'Return no rating for a product without reviews' core.py 's/^    return sum.*/& if values else None/'
change 'Give the carrier more time' settings.toml 's/= 30/= 90/'
change 'Update dependencies' requirements.txt 's/2.31.0/2.32.3/'
change 'Prepare for the sale' compose.yaml 's/replicas: 3/replicas: 12/'
change 'Accept European dates' core.py 's|%Y-%m-%d|%d/%m/%Y|'
change 'Tidy up' requirements.txt '/celery/d'
change 'Shorten sessions after the audit' core.py 's/> 3600/> 900/'
change 'Move to the new bucket' compose.yaml 's/shop-archive/shop-archive-eu/'
change 'Send mail from the support address' settings.toml 's/shop@/support@/'
change 'Stop the endless recursion' core.py 's/1 + depth(node)/1 + depth(node.parent) if node else 0/'
change 'Upgrade the database' compose.yaml 's/postgres:16.4/postgres:17.0/'
change 'Ignore a second signup' core.py 's/insert into/insert or ignore into/'
change 'Keep metrics for a quarter' compose.yaml 's/=30d/=90d/'
change 'Launch gift cards' compose.yaml 's/CARDS: "false"/CARDS: "true"/'
version "$(git --version | cut -d' ' -f1,3)"
capture git/shop-patches 'git log -p start..'
capture git/shop-diff 'git diff start'

# These are in kubectl's formats, since real ones need a cluster.
version 'kubectl 1.31'
{
    row() { printf '%-13s%-28s%-8s%-19s%-14s%s\n' "$@"; }
    row NAMESPACE NAME READY STATUS RESTARTS AGE
    n=0
    for app in shop/{web,worker,search,gateway,cart} billing/{invoicer,ledger,exporter} \
        monitoring/{grafana,prometheus} kube-system/{coredns,kube-proxy}; do
        for _ in 1 2 3 4 5; do
            case $((++n)) in
            8) state=(0/1 CrashLoopBackOff '14 (2m ago)') ;;
            33) state=(0/1 ImagePullBackOff 0) ;;
            47) state=(0/1 Pending 0) ;;
            *) state=(1/1 Running 0) ;;
            esac
            row "${app%/*}" "${app#*/}-$(md5sum <<<"$n" | cut -c1-9)" "${state[@]}" "$((n % 9 + 1))d"
        done
    done
} | record kubectl/get-all-pods 'kubectl get pods -A' 0 docs
record kubectl/describe-long 'kubectl describe pod invoicer-7f9c6d5b8-k2x4q' 0 docs <<'EOF'
Name:             invoicer-7f9c6d5b8-k2x4q
Namespace:        billing
Priority:         0
Service Account:  invoicer
Node:             pool-b-3/10.0.4.17
Start Time:       Thu, 01 Jan 2026 09:12:44 +0000
Labels:           app=invoicer
                  pod-template-hash=7f9c6d5b8
                  tier=backend
Annotations:      prometheus.io/port: 9102
                  prometheus.io/scrape: true
Status:           Running
IP:               10.244.3.58
Controlled By:    ReplicaSet/invoicer-7f9c6d5b8
Init Containers:
  migrate:
    Container ID:  containerd://5d41402abc4b2a76b9719d911017c592
    Image:         shop/migrate:2.8.0
    State:          Terminated
      Reason:       Completed
      Exit Code:    0
      Started:      Thu, 01 Jan 2026 09:12:47 +0000
      Finished:     Thu, 01 Jan 2026 09:12:52 +0000
    Ready:          True
    Restart Count:  0
Containers:
  invoicer:
    Container ID:   containerd://7d793037a0760186574b0282f2f435e7
    Image:          shop/invoicer:2.8.0
    Port:           8080/TCP
    Host Port:      0/TCP
    State:          Waiting
      Reason:       CrashLoopBackOff
    Last State:     Terminated
      Reason:       OOMKilled
      Exit Code:    137
      Started:      Thu, 01 Jan 2026 09:31:02 +0000
      Finished:     Thu, 01 Jan 2026 09:31:40 +0000
    Ready:          False
    Restart Count:  8
    Limits:
      cpu:     500m
      memory:  256Mi
    Requests:
      cpu:      100m
      memory:   128Mi
    Liveness:   http-get http://:8080/live delay=10s timeout=1s period=10s #success=1 #failure=3
    Readiness:  http-get http://:8080/ready delay=5s timeout=1s period=5s #success=1 #failure=3
    Environment:
      CURRENCY:    EUR
      BATCH_SIZE:  5000
      PDF_ENGINE:  chromium
    Mounts:
      /etc/invoicer from templates (ro)
      /tmp from scratch (rw)
Conditions:
  Type                        Status
  PodReadyToStartContainers   True
  Initialized                 True
  Ready                       False
  ContainersReady             False
  PodScheduled                True
Volumes:
  templates:
    Type:      ConfigMap (a volume populated by a ConfigMap)
    Name:      invoice-templates
    Optional:  false
  scratch:
    Type:       EmptyDir (a temporary directory that shares a pod's lifetime)
    Medium:
    SizeLimit:  1Gi
QoS Class:       Burstable
Node-Selectors:  pool=b
Tolerations:     node.kubernetes.io/not-ready:NoExecute op=Exists for 300s
                 node.kubernetes.io/unreachable:NoExecute op=Exists for 300s
Events:
  Type     Reason     Age                 From               Message
  ----     ------     ----                ----               -------
  Normal   Scheduled  21m                 default-scheduler  Successfully assigned billing/invoicer-7f9c6d5b8-k2x4q to pool-b-3
  Normal   Pulled     21m                 kubelet            Container image "shop/migrate:2.8.0" already present on machine
  Normal   Created    21m                 kubelet            Created container migrate
  Normal   Started    21m                 kubelet            Started container migrate
  Normal   Pulled     18m (x4 over 21m)   kubelet            Container image "shop/invoicer:2.8.0" already present on machine
  Normal   Started    18m (x4 over 21m)   kubelet            Started container invoicer
  Warning  BackOff    1m (x72 over 20m)   kubelet            Back-off restarting failed container invoicer
EOF
