"""A real HTTP server on loopback that answers from a script, and keeps the requests it was sent."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    """`body` is JSON, text or bytes. `then` is `end`, `drop` (the connection) or `hang` (until the client leaves)."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    then: str = "end"
    piece: int = 1 << 20

    def data(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


@dataclass
class Request:
    path: str
    headers: dict
    raw: bytes
    port: int

    @property
    def body(self):
        return json.loads(self.raw.decode())


def sse(*events, **settings):
    """Events that have a `type` are also named by it, as Anthropic's and the Responses API's are."""
    text = ""
    for event in events:
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        text += f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
    return Answer(text, headers={"content-type": "text/event-stream"}, **settings)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.next_answer(Request(self.path, headers, raw, self.client_address[1]))
        self.send_response_only(answer.status)
        for name, value in {"content-type": "application/json", **answer.headers}.items():
            self.send_header(name, value)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        data = answer.data()
        for start in range(0, len(data), answer.piece):
            piece = data[start : start + answer.piece]
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        if answer.then == "end":
            self.wfile.write(b"0\r\n\r\n")
            return
        self.close_connection = True
        if answer.then == "hang":
            self.rfile.read(1)

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            pass  # the client may leave at any point
        finally:
            self.server.closed.release()


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.closed = threading.Semaphore(0)  # released once for each connection that ends
        self._answers = []
        self._lock = threading.Lock()

    def say(self, *answers):
        """Answer with each in turn, and with the last from then on. A function is given the request."""
        self._answers = list(answers)

    def next_answer(self, request):
        with self._lock:
            self.requests.append(request)
            answer = self._answers.pop(0) if len(self._answers) > 1 else self._answers[0]
        answer = answer(request) if callable(answer) else answer
        return answer if isinstance(answer, Answer) else Answer(answer)

    @property
    def sent(self):
        return self.requests[-1].body

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
