"""An HTTP server on loopback that stands in for a remote host."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(respond):
    """`respond(path, headers, body)` gives the status, headers and body. Yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def handle_request(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, headers, reply = respond(self.path, self.headers, body)
            self.send_response(status)
            for name, value in {"Content-Length": len(reply), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_POST = handle_request

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()
