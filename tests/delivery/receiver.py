"""A real HTTP server on loopback that takes webhooks and alerts, well or badly."""

import base64
import json
import threading
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from tests.support.tools import eventually

SECRET = "whsec_" + base64.b64encode(b"thirty-two bytes for these tests").decode()
# It stands in every URL, and must stand in no log.
PASSWORD = "hunter2"
DIRECT = {"no_proxy": "*", "NO_PROXY": "*"}


class Receiver(ThreadingHTTPServer):
    """Answers 200 on each path, unless `answers` has a status line or a misbehaviour for it."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers = {}
        # A body with these bytes in it gets a 422.
        self.refuses = None
        self.tries = defaultdict(list)
        self.taken = defaultdict(list)
        self.closed = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def url(self, name, scheme="http"):
        return f"{scheme}://127.0.0.1:{self.server_port}/{name}/{PASSWORD}"

    def webhook(self, name, events=None):
        table = f'[webhooks.{name}]\nurl = "{self.url(name)}"\nsecret = "{SECRET}"\n'
        return table + (f"events = {json.dumps(events)}\n" if events else "")

    def payloads(self, name):
        """What was taken, as the specification's own library verifies it."""
        return [Webhook(SECRET).verify(body, headers) for headers, body in list(self.taken[name])]

    def until_told(self, name, event):
        """The events that were taken, once that one is among them."""

        def told():
            events = [payload["data"] for payload in self.payloads(name)]
            return event in events and events

        return eventually(told, 90)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        name = self.path.split("/")[1]
        request = dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))
        answer = self.server.answers.get(name, "200 OK")
        if self.server.refuses and self.server.refuses in request[1]:
            answer = "422 Unprocessable"
        self.server.tries[name].append(request)
        if answer in ("200 OK", "endless body"):
            self.server.taken[name].append(request)
        with suppress(OSError):
            self.answer(answer)

    def do_GET(self):
        self.answer("200 OK")

    def answer(self, answer):
        if answer == "silence":
            self.server.closed.wait()
        elif answer == "slow":
            self.server.closed.wait(5.5)
            self.answer("200 OK")
        elif answer == "endless body":
            self.keep_sending(b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 1000)
        elif answer == "endless head":
            self.keep_sending(b"HTTP/1.1 200 OK\r\nX-Slow: ", b"x")
        elif answer != "hang up":
            self.wfile.write(f"HTTP/1.1 {answer}\r\nContent-Length: 0\r\n\r\n".encode())

    def keep_sending(self, first, more):
        self.wfile.write(first)
        while not self.server.closed.wait(0.05):
            self.wfile.write(more)
