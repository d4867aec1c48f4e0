#!/usr/bin/env bash
# Captures curl and wget (Debian: curl, wget) against a server of its own on loopback.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export no_proxy=127.0.0.1
project site
put server.py <<'EOF'
import http.server, json, socket, time

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/orders":
            body = json.dumps([{"id": n, "state": "paid"} for n in range(8)], indent=2).encode() + b"\n"
        elif self.path == "/shop.tar":
            body = bytes(2_000_000)
        else:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        for at in range(0, len(body), 250_000):
            self.wfile.write(body[at : at + 250_000])
            time.sleep(0.3)

    def log_message(self, *_):
        pass

server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
# Bound but not listening, so it refuses connections.
closed = socket.socket()
closed.bind(("127.0.0.1", 0))
print(server.server_port, closed.getsockname()[1], flush=True)
server.serve_forever()
EOF
mkfifo ports
python3 server.py >ports &
server=$!
trap 'kill "$server"; rm -rf "$WORK"' EXIT
read -r open closed <ports
url=http://127.0.0.1:$open

version "$(curl --version | sed -n '1s/ (.*//p')"
capture curl/json "curl $url/orders"
capture curl/verbose "curl -v $url/orders"
capture curl/download "curl -O $url/shop.tar"
capture curl/not-found "curl -f $url/invoices"
capture curl/refused "curl http://127.0.0.1:$closed/orders"

version "$(wget --version | sed -n '1s/ built.*//p')"
rm shop.tar
capture wget/download "wget $url/shop.tar"
capture wget/body "wget -O- $url/orders"
capture wget/not-found "wget $url/invoices"
capture wget/refused "wget http://127.0.0.1:$closed/orders"
