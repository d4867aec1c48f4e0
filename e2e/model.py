"""A scripted model on loopback, which refuses a conversation whose earlier results change."""

import contextlib
import json
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import bedrock
from dialects import DIALECTS, Dialect, Json, expand_call, shell_call, whole_message

# For the results so far: a shell command, the arguments of the shell or expand tool, or None to answer.
Script = Callable[[list[str]], str | Json | None]


class Model:
    """Runs the commands that `script` gives for the results so far, then says `answer`."""

    def __init__(self, script: Script, answer: str, log: Path) -> None:
        # Every result of the conversation, as the model first saw it.
        self.results: list[str] = []
        self.refusals = 0
        # For each request to Bedrock, whether its signature or key was right.
        self.authorized: list[bool] = []
        self.script = script
        self.answer = answer
        self._log = log
        self._lock = threading.Lock()

    def respond(self, dialect: Dialect, request: Json) -> list[Json] | str:
        """The events of the reply, or an error's message."""
        with self._lock, self._log.open("a", encoding="utf-8") as log:
            print(json.dumps(request), file=log)
            results = dialect.results(request)
            has_changed = any(old != new for old, new in zip(self.results, results, strict=False))
            if has_changed and (objection := dialect.objection(request)):
                self.refusals += 1
                return objection
            self.results += results[len(self.results) :]
            step, call_id = self.script(results), f"call_{len(results):016}"
            if isinstance(step, str):
                call = shell_call(request, call_id, step)
            elif step and "command" in step:
                call = shell_call(request, call_id, **step)
            else:
                call = expand_call(request, call_id, step) if step else None
            return dialect.events(request.get("model", ""), call or self.answer)


@contextlib.contextmanager
def serve(model: Model) -> Iterator[str]:
    """Serves `model` on a free port, and gives its URL. Only a cloud's replies may be whole."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            path = self.path.partition("?")[0]
            if path.startswith("/model/") and not self.authorize(body):
                return self.fail(403, "The request's signature does not match.")
            dialect = next((it for end, it in DIALECTS.items() if path.endswith(end)), None)
            if dialect is None:
                return self.fail(404, "The mock has no such route.")
            if self.headers.get("content-encoding") == "zstd":
                body = subprocess.check_output(["zstd", "-d"], input=body)
            request = json.loads(body)
            if in_path := re.search(r"/(?:model|anthropic/models)/([^/:]+)", path):
                request["model"] = re.sub(r".*anthropic\.|-v\d.*", "", unquote(in_path[1]))
            reply = model.respond(dialect, request)
            if isinstance(reply, str):
                self.fail(400, reply)
            elif path.endswith("/invoke-with-response-stream"):
                stream = b"".join(map(bedrock.framed, reply))
                self.send(200, "application/vnd.amazon.eventstream", stream)
            elif path.endswith(("/invoke", ":rawPredict")):
                self.send(200, "application/json", json.dumps(whole_message(reply)).encode())
            else:
                self.send(200, "text/event-stream", "".join(map(_framed, reply)).encode())

        def do_GET(self) -> None:
            if self.path.startswith("/inference-profiles") and self.authorize(b""):
                return self.send(200, "application/json", b'{"inferenceProfileSummaries": []}')
            if self.path.endswith("/accounts/check"):
                # Codex asks where a ChatGPT workspace is served. Should it leave the proxy for this
                # origin, it finds no TLS there.
                account = {
                    "id": "1",
                    "workspace_backend_origin": f"https://{self.headers['host']}",
                    "account_routing_override": "NO_CONSTRAINT",
                }
                body = json.dumps({"accounts": [account]}).encode()
                return self.send(200, "application/json", body)
            self.fail(426 if "upgrade" in self.headers else 404, "The mock takes only POST.")

        def authorize(self, body: bytes) -> bool:
            is_right = bedrock.is_authorized(self.command, self.path, self.headers, body)
            model.authorized.append(is_right)
            return is_right

        def fail(self, status: int, message: str) -> None:
            error = {"type": "invalid_request_error", "code": status, "message": message}
            body = json.dumps({"type": "error", "error": error}).encode()
            self.send(status, "application/json", body)

        def send(self, status: int, media_type: str, body: bytes) -> None:
            self.send_response(status)
            self.send_header("content-type", media_type)
            self.send_header("content-length", str(len(body)))
            self.send_header("connection", "close")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    Handler.protocol_version = "HTTP/1.1"
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _framed(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
