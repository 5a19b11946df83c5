"""A proxy in front of a real server, which can spoil the next few calls."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

# The server acts on the request, but its reply never arrives.
LOSE_REPLY = "lose reply"
STALL = "stall"


class Relay(ThreadingHTTPServer):
    """`faults` has, for each call to come, one of the above, None, or a reply: (status, headers, body)."""

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = httpx2.Client(base_url=target, trust_env=False, timeout=60)
        self.faults, self.requests = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self.target.close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((self.command, self.path, dict(self.headers)))
        fault = server.faults.pop(0) if server.faults else None
        if fault == STALL:
            server.closing.wait()
            return
        if isinstance(fault, tuple):
            status, headers, content = fault
        else:
            reply = server.target.request(self.command, self.path, headers=dict(self.headers), content=body)
            status, headers, content = reply.status_code, {}, reply.content
        if fault != LOSE_REPLY:
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = relay

    def log_message(self, *_):
        pass
