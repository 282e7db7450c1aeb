"""Real servers on loopback, and a text to send them."""

import base64
import contextlib
import http.client
import json
import threading
from dataclasses import dataclass
from importlib import resources

from crosshead.web.app import create_app
from crosshead.web.server import listen, make_server, url_of
from crosshead.web.settings import Settings

EXAMPLE = resources.files("crosshead.web").joinpath("static/example.txt").read_text("utf-8")
PARAGRAPHS = EXAMPLE.strip().split("\n\n")
SHORT = "\n\n".join(PARAGRAPHS[:6]) + "\n"
PATIENCE = 120  # seconds, after which a test that would hang fails


def captions(seconds_a_cue=15):
    def clock(cue):
        return "00:{:02}:{:02},000".format(*divmod(cue * seconds_a_cue, 60))

    cues = enumerate(PARAGRAPHS[:6])
    return "".join(f"{i + 1}\n{clock(i)} --> {clock(i + 1)}\n{text}\n\n" for i, text in cues)


def packed(name, data):
    """A file as the page sends it."""
    data = data.encode() if isinstance(data, str) else data
    return {"name": name, "data": base64.b64encode(data).decode()}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def read(cls, connection):
        with contextlib.closing(connection):
            response = connection.getresponse()
            return cls(response.status, response.headers, response.read())

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]


@dataclass
class Client:
    url: str

    def connect(self):
        return http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)

    def send(self, method, path, body=None, headers=None):
        connection = self.connect()
        connection.request(method, path, body, headers or {})
        return Reply.read(connection)

    def get(self, path, **headers):
        return self.send("GET", path, None, headers)

    def post(self, path, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.send("POST", path, data, {"Content-Type": "application/json", **headers})

    def upload(self, name, data, **fields):
        parts = [f'name="{key}"\r\n\r\n{value}'.encode() for key, value in fields.items()]
        if data is not None:
            parts.append(f'name="file"; filename="{name}"\r\n\r\n'.encode() + data)
        body = b"".join(b"--EDGE\r\nContent-Disposition: form-data; %b\r\n" % p for p in parts)
        form = {"Content-Type": "multipart/form-data; boundary=EDGE"}
        return self.send("POST", "/api/outline", body + b"--EDGE--\r\n", form)

    @contextlib.contextmanager
    def unfinished(self, path, body):
        """A request that the server has taken in, and a function that sends its body."""
        data = json.dumps(body).encode()
        with contextlib.closing(self.connect()) as connection:
            connection.putrequest("POST", path)
            connection.putheader("Content-Type", "application/json")
            connection.putheader("Content-Length", len(data))
            connection.putheader("Expect", "100-continue")
            connection.endheaders()
            assert connection.sock.recv(1000).startswith(b"HTTP/1.1 100 ")

            def finish(rest=data):
                connection.send(rest)
                return Reply.read(connection)

            yield finish


@contextlib.contextmanager
def serving(model, app=None, **options):
    settings = Settings(port=0, **options)
    server = make_server(app or create_app(model, settings))
    with listen(settings) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        client = Client(url_of(listener))
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()
