"""A server on loopback for the tests to record against, which counts what reaches it."""
import json
import socket
import socketserver
import struct
import threading
import time

from harness import BUILD, PLAIT, EndToEnd

CLIENT = BUILD / "tests/traffic_wire/wire_client"
MARKED = BUILD / "tests/traffic_wire/wire_marked"
STATIC = BUILD / "tests/traffic_wire/wire_static"


class Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        for line in self.rfile:
            verb, _, rest = line.decode().strip().partition(" ")
            if verb == "QUIT":
                return
            if verb == "RESET":
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                self.rfile.close()
                self.connection.close()
                return
            self.wfile.write(f"{self.answer(verb, rest)}\n".encode())
            while verb == "MIRROR" and (chunk := self.rfile.read1(1 << 16)):
                self.wfile.write(chunk)

    def answer(self, verb, rest):
        values = self.server.values
        key, _, value = rest.partition(" ")
        if verb == "SET":
            values[key] = value
        elif verb == "SLOW":
            time.sleep(0.6)
        elif verb == "LISTEN":
            values["listener"] = self.wfile
        elif verb == "TELL":
            values["listener"].write(f"{rest}\n".encode())
        elif verb in ("INCR", "ADD"):
            values["total"] = values.get("total", 0) + (int(rest) if verb == "ADD" else 1)
            return values["total"]
        return {"GET": values.get(key, "nothing"), "ECHO": rest, "NAME": rest}.get(verb, "OK")


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Session)
        self.values = {}
        self.connections = 0

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        pass


def serve(test, server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return server


class Stage(EndToEnd):
    def setUp(self):
        super().setUp()
        self.server = serve(self, Server())
        self.port = self.server.server_address[1]
        self.recording = self.folder / "it's a recording.jsonl"

    def client(self, *words):
        return CLIENT, self.port, *words

    def rules(self, text):
        (self.folder / "rules").write_text(text)
        return "--traffic-rules", "rules"

    def record(self, *program, options=(), status=0):
        return self.call(PLAIT, "traffic", "record", "--out", self.recording, *options, "--", *program, status=status)

    def records(self, kind):
        return [one for one in map(json.loads, self.recording.read_bytes().splitlines()) if one["type"] == kind]

    def connections(self):
        """Of all that has connected before this call."""
        with socket.create_connection(("127.0.0.1", self.port)) as probe:
            probe.sendall(b"ECHO\n")
            probe.recv(1)
        self.server.connections -= 1
        return self.server.connections

    def unheard(self, run, *command, **keywords):
        before = self.connections()
        result = run(*command, **keywords)
        self.assertEqual(self.connections(), before)
        return result

    def replay(self, *program, options=(), status=0):
        command = PLAIT, "traffic", "replay", self.recording, *options, "--", *program
        return self.unheard(self.call, *command, status=status)

    def explore(self, *program, options=("--executions", 300), status=0):
        command = PLAIT, "run", "--traffic", self.recording, *options, "--", *program
        return self.unheard(self.result, *command, status=status)

    def assert_replays(self, *program, status=0):
        printed = self.record(*program, status=status)
        self.assertEqual(self.replay(*program).rpartition("plait: The replay matches")[0], printed)
        return printed
