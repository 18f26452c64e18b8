# SPDX-License-Identifier: LGPL-2.1-or-later
"""The echo-server example, as its clients on loopback see it."""

import contextlib
import os
import random
import resource
import socket
import struct
import subprocess
import sys
import threading
import unittest

PROGRAM = sys.argv.pop(1)
SANITIZERS = sys.argv.pop(1)


class EchoServer(unittest.TestCase):
    def start(self, backend="epoll"):
        self.server = self.enterContext(subprocess.Popen(
            [PROGRAM], env={**os.environ, "GCOGEN_IO_BACKEND": backend},
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        ))
        self.addCleanup(self.server.kill)
        host, port = self.server.stdout.readline().split()[-1].split(":")
        self.assertEqual(host, "127.0.0.1")
        self.port = int(port)

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=30))

    def assert_echoes(self, client):
        client.sendall(b"x")
        self.assertEqual(client.recv(2), b"x")

    def stop(self):
        self.server.terminate()
        # ThreadSanitizer can lose a signal that comes while a fiber is running.
        for _ in range(5 if "thread" in SANITIZERS else 0):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.server.wait(timeout=2)
            self.server.terminate()
        errors = self.server.communicate(timeout=30)[1]
        self.assertEqual(self.server.returncode, 0, errors)
        return errors

    def test_echoes_for_many_and_stops_cleanly(self):
        data = random.Random(1).randbytes(4_000_000)
        for backend in ("epoll", "poll", "io-uring"):
            self.start(backend)
            clients = [self.connect() for _ in range(50)]
            for client in clients:
                self.assert_echoes(client)

            bulk = self.connect()
            sender = threading.Thread(
                target=lambda: (bulk.sendall(data), bulk.shutdown(socket.SHUT_WR))
            )
            sender.start()
            with bulk.makefile("rb") as replies:
                self.assertTrue(replies.read() == data)
            sender.join()

            self.assertEqual(self.stop(), "")
            self.assertEqual([client.recv(1) for client in clients], [b""] * 50)

    def test_outlives_a_reset(self):
        self.start()
        rude = self.connect()
        self.assert_echoes(rude)
        rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        rude.close()
        self.assertIn("reset", self.server.stderr.readline())
        self.assert_echoes(self.connect())
        self.stop()

    def test_outlives_running_out_of_descriptors(self):
        self.start()
        self.assert_echoes(self.connect())
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.prlimit(self.server.pid, resource.RLIMIT_NOFILE, (20, limits[1]))
        clients = [self.connect() for _ in range(25)]
        self.assertIn("Too many open files", self.server.stderr.readline())
        for client in clients:
            self.assert_echoes(client)
            client.close()
        resource.prlimit(self.server.pid, resource.RLIMIT_NOFILE, limits)
        self.stop()

    def test_refuses_bad_options(self):
        for option in ("--port=65536", "--port=-1", "--address=not an address", "stray"):
            result = subprocess.run([PROGRAM, option], capture_output=True, text=True, timeout=30)
            self.assertEqual(result.returncode, 1)
            self.assertIn(option.split("=")[-1], result.stderr)


unittest.main()
