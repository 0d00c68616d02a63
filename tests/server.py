"""A scriptable chat endpoint on loopback."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Response:
    """`body` is sent as JSON unless it is bytes. `pause` comes before each byte of it."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0


def completion(content, finish_reason="stop", usage=(10, 5)):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Response({"choices": [choice], "usage": counts})


class ChatServer(ThreadingHTTPServer):
    """Answers with each item of `script` in turn, and then with the last one again.

    An item is a reply's text, a `Response`, or a function from the request's body to either.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = [""]
        self.requests = []  # their bodies
        self.request_headers = []
        self.paths = []
        self.lock = threading.Lock()
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            item = server.script[min(len(server.requests), len(server.script) - 1)]
            server.requests.append(request)
            server.request_headers.append(self.headers)
            server.paths.append(self.path)
        item = item(request) if callable(item) else item
        response = completion(item) if isinstance(item, str) else item
        body = response.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in {"Content-Type": "application/json", **response.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            for chunk in [bytes([byte]) for byte in body] if response.pause else [body]:
                server.closing.wait(response.pause)
                self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass
