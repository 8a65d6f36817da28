"""A webhook, the chat robots and a mail server, on loopback. The robots answer as their makers' manuals say."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import StreamRequestHandler, TCPServer

from apprise.plugins.dingtalk import NotifyDingTalk
from apprise.plugins.feishu import NotifyFeishu
from apprise.plugins.wecombot import NotifyWeComBot

ROBOTS = {"dingtalk": "dingtalk://t0ken", "wecom": "wecombot://t0ken", "feishu": "feishu://t0ken"}


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        data, server, robot = self.rfile.read(int(self.headers["Content-Length"])), self.server, self.path.split("/")[1]
        sent = json.loads(data)
        text = sent.get("message") or (sent["content"]["text"] if robot == "feishu" else sent["text"]["content"])
        is_too_long = len(text.encode()) > 2048 if robot == "wecom" else robot in ROBOTS and len(data) > 20_000
        code = 460101 if is_too_long else server.code
        server.paths.append(self.path)
        if server.status == 200 and not code:
            server.messages.append(text)
        self.send_response(server.status)
        self.end_headers()
        answer = {"code": code, "msg": "t0ken"} if robot == "feishu" else {"errcode": code, "errmsg": "t0ken"}
        self.wfile.write(server.page or json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Mailbox(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            answer = b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n"
            if line.upper().startswith(b"RCPT") and any(each.encode() in line for each in self.server.refused):
                answer = b"550 no such mailbox\r\n"
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(data, policy=email.policy.default))
            self.wfile.write(answer)


@contextmanager
def running(monkeypatch):
    """The webhook and the mail server. In this process, the robots' addresses lead to the webhook."""
    hook, mail = HTTPServer(("127.0.0.1", 0), Hook), TCPServer(("127.0.0.1", 0), Mailbox)
    for server in (hook, mail):
        server.messages, server.address = [], f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    hook.status, hook.code, hook.page, hook.paths, mail.refused = 200, 0, None, [], []
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(NotifyDingTalk, "notify_url", f"http://{hook.address}/dingtalk/?access_token={{token}}")
    monkeypatch.setattr(NotifyWeComBot, "notify_url", f"http://{hook.address}/wecom/?key={{key}}")
    monkeypatch.setattr(NotifyFeishu, "notify_url", f"http://{hook.address}/feishu/{{token}}")
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)
    try:
        yield hook, mail
    finally:
        for server in (hook, mail):
            server.shutdown()
            server.server_close()
