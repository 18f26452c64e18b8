# SPDX-License-Identifier: LGPL-2.1-or-later
"""Talks to the chat window, which is the first argument, with a server on the loopback."""

import http.server
import json
import queue
import runpy
import sys
import threading
import unittest

from common import Case, run_until

example = runpy.run_path(sys.argv.pop(1), run_name="example")
PATIENCE = 30


class Handler(http.server.BaseHTTPRequestHandler):
    """Sends each token as the test gives it. None ends the answer, and ... falls silent."""

    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["prompt"]
        self.send_response(503 if prompt == "fail" else 200)
        self.end_headers()
        while prompt != "fail" and (token := self.server.tokens.get(timeout=PATIENCE)) is not None:
            if token is ...:
                self.server.hang_ups.put(self.rfile.read())
                return
            self.wfile.write(json.dumps({"response": token}).encode() + b"\n")

    def log_message(self, *args):
        pass


class Chat(Case):
    def setUp(self):
        super().setUp()
        self.server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.server.tokens, self.server.hang_ups = queue.Queue(), queue.Queue()
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)

        self.application = example["make_application"](
            f"http://127.0.0.1:{self.server.server_port}/chat")
        self.application.register(None)
        self.application.activate()
        [self.window] = self.application.get_windows()
        self.addCleanup(self.window.destroy)

    def ask(self, prompt):
        self.window.entry.set_text(prompt)
        self.window.entry.emit("activate")
        self.assertTrue(self.window.stop.get_sensitive())

    def show(self, token):
        self.server.tokens.put(token)
        run_until(lambda: self.window.text.props.text.endswith(token))

    def finish(self):
        run_until(lambda: not self.window.stop.get_sensitive())
        return self.window.text.props.text

    def test_each_token_shows_before_the_next_is_sent(self):
        self.ask("Hello")
        for token in "Good", " mor", "ning", " ☀":
            self.show(token)
        self.server.tokens.put(None)
        self.assertEqual(self.finish(), "> Hello\nGood morning ☀\n")

    def test_stop_hangs_up_on_a_silent_server(self):
        self.ask("One")
        self.show("Well")
        self.server.tokens.put(...)
        self.window.stop.emit("clicked")
        self.assertEqual(self.finish(), "> One\nWell [stopped]\n")
        self.assertEqual(self.server.hang_ups.get(timeout=PATIENCE), b"")

        self.ask("Two")
        self.show("Yes")
        self.server.tokens.put(None)
        self.assertTrue(self.finish().endswith("> Two\nYes\n"))

    def test_an_error_shows(self):
        self.ask("fail")
        self.assertIn("Service Unavailable", self.finish())


unittest.main()
