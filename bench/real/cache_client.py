"""Starts the given memcached on a socket file, stores keys and fetches them in batches, and stops it."""
import os
import random
import socket
import subprocess
import sys
import tempfile
import time

KEYS = 500_000
BUFFER = bytearray(1 << 20)


def ask(server: socket.socket, request: bytes) -> None:
    server.sendall(request + b"mn\r\n")
    tail = b""
    while not tail.endswith(b"MN\r\n"):
        size = server.recv_into(BUFFER) or sys.exit("memcached went away")
        tail = tail[-4:] + BUFFER[max(size - 4, 0):size]


def main() -> None:
    random.seed(1)
    stores = [b"".join(b"set key:%d 0 0 64 noreply\r\n%064d\r\n" % (key, key) for key in range(first, first + 1000))
              for first in range(0, KEYS, 1000)]
    fetches = [b"".join(b"get %s\r\n" % b" ".join(b"key:%d" % random.randrange(KEYS) for _ in range(20))
                        for _ in range(25)) for _ in range(1000)]
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        child = subprocess.Popen([sys.argv[1], "-s", f"{folder}/socket", "-m", "512", "-t", "1", "-R", "1000",
                                  *(["-u", "root"] if os.getuid() == 0 else [])])
        while server.connect_ex(f"{folder}/socket") and child.poll() is None:
            time.sleep(0.01)
        for request in stores + fetches * 8:
            ask(server, request)
        child.terminate()
        child.wait()


main()
