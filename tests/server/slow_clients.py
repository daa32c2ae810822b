"""Clients that are slow or odd, against a server on loopback. usage: slow_clients.py URL TOKEN WAY"""
import socket
import sys
import time
from urllib.parse import urlsplit

ADDRESS = ("127.0.0.1", urlsplit(sys.argv[1]).port)


def ask(sql):
    client = socket.create_connection(ADDRESS, timeout=20)
    client.sendall(f"POST /api/query HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {sys.argv[2]}\r\n"
                   f"Content-Length: {len(sql)}\r\n\r\n{sql}".encode())
    return client


def status(client):
    return client.recv(12, socket.MSG_WAITALL)[-3:].decode()


def rows(count, value):
    return f"WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c WHERE x < {count}) SELECT {value} FROM c"


if sys.argv[3] == "senders":
    slow = [socket.create_connection(ADDRESS) for _ in range(512)]
    for sender in slow:
        sender.sendall(b"GET / HTTP/1.1\r\nX: ")
    print(status(ask("SELECT 1")))
elif sys.argv[3] == "readers":
    readers = []
    for _ in range(4):
        readers.append(ask(rows(10000, "hex(zeroblob(5000))")))
        print(status(readers[-1]))
    print(status(ask("SELECT 1")))
    for reader in readers:
        reader.close()
    time.sleep(0.5)
    print(status(ask(rows(10000, "hex(zeroblob(5000))"))))
else:
    half_closed = ask(rows(500000, "count(*)"))
    half_closed.shutdown(socket.SHUT_WR)
    answer = half_closed.makefile("rb").read()
    print(answer[:12].decode(), b"500000" in answer)
