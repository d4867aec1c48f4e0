"""What Amazon Bedrock adds to a model: a check of the signature, by botocore, and its framing."""

import base64
import hashlib
import json
import re
import struct
import zlib
from email.message import Message

from dialects import Json

KEY_ID = "AKIDEXAMPLE"
SECRET = "dummy-secret"
SESSION = "dummy-session"
TOKEN = "dummy-bedrock-key"
REGION = "eu-west-1"


def is_authorized(method: str, path: str, headers: Message, body: bytes) -> bool:
    """Whether the request has the API key, or a signature for this host, path and body."""
    # Only the scenarios on Bedrock need it installed.
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.credentials import Credentials

    given = headers.get("authorization", "")
    fields = re.search(r"SignedHeaders=(\S+), Signature=(\w+)", given)
    if not fields:
        return given == f"Bearer {TOKEN}"
    signed = {name: headers.get(name, "") for name in fields[1].split(";")}
    body_hash = hashlib.sha256(body).hexdigest()
    request = AWSRequest(method, f"http://{headers['host']}{path}", signed, body)
    request.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials(KEY_ID, SECRET), "bedrock", REGION)
    text = signer.string_to_sign(request, signer.canonical_request(request))
    return (
        fields[2] == signer.signature(text, request)
        and signed.get("x-amz-content-sha256", body_hash) == body_hash
        and signed.get("x-amz-security-token") == SESSION
    )


def framed(event: Json) -> bytes:
    """An event of the model's, as a message of an event stream."""
    fields = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        struct.pack("B", len(name))
        + name.encode()
        + struct.pack(">BH", 7, len(text))
        + text.encode()
        for name, text in fields.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    return _with_checksum(_with_checksum(prelude) + headers + payload)


def _with_checksum(start: bytes) -> bytes:
    return start + struct.pack(">I", zlib.crc32(start))
