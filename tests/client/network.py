"""What can lie between a client and the service: a relay that loses things, or nothing at all."""

import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

LOSE_ANSWER = "lose the answer"
PASS = "pass it on"


class Relay(ThreadingHTTPServer):
    """Passes requests on to a server, and notes them in `seen` and `bodies`.

    The next requests meet the `fates` in turn: PASS, LOSE_ANSWER, a function to call first, or a
    status and a body to answer in the server's place. It refuses connections until `listen`.
    """

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.http = server.http
        self.seen = []
        self.bodies = []
        self.fates = []
        self._thread = threading.Thread(target=self.serve_forever, args=[0.01])

    def listen(self):
        self.server_activate()
        self._thread.start()
        return self

    def close(self):
        if self._thread.is_alive():
            self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.close()
        assert not self.fates, "no request met these fates, so the test did not test them"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        relay = self.server
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        relay.seen.append(f"{self.command} {self.path}")
        relay.bodies.append(body)
        fate = relay.fates.pop(0) if relay.fates else PASS
        if callable(fate):
            fate = fate()
        if isinstance(fate, tuple):
            answer = httpx.Response(fate[0], text=fate[1])
        else:
            headers = dict(self.headers)
            answer = relay.http.request(self.command, self.path, content=body, headers=headers)
        if fate != LOSE_ANSWER:
            self.send_response(answer.status_code)
            self.send_header("Content-Type", answer.headers.get("content-type", ""))
            self.send_header("ETag", answer.headers.get("etag", ""))
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content)

    do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass


STORE_DOWN = (
    503,
    '{"type": "about:blank", "title": "Service Unavailable", "status": 503,'
    ' "code": "store_unavailable", "detail": "The store is down."}',
)


@contextmanager
def closed_port():
    """Its URL. It stays bound, so that nothing else can come to listen there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
