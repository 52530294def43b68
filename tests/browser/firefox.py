"""Driving the system's Firefox through WebDriver BiDi. Playwright needs a Firefox of its own."""

import json
import subprocess
import time
from contextlib import contextmanager

import websocket

# No host name is looked up and no proxy is used, so Firefox reaches no network.
OFFLINE = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
CONTROL = "\ue009"  # WebDriver's codes for keys
ENTER = "\ue007"
END = "\ue010"


class Tab:
    """A tab with one widget. It has a locator's ``evaluate``, so `probe` can look at it."""

    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv()))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, function):
        call = f"({function})(document.querySelector('.lw'))"
        outcome = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify((await {call}) ?? null))()",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def press(self, selector, *keys):
        """Focus the first element that matches, and press the keys together."""
        self.evaluate(f"(widget) => widget.querySelector({json.dumps(selector)}).focus()")
        actions = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp") for key in keys]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[keyboard])


@contextmanager
def open_firefox(program, profile):
    (profile / "user.js").write_text(OFFLINE)
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    process = subprocess.Popen([program, *options, "about:blank"])
    try:
        announcement, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + 90
        while not (announcement.exists() and announcement.stat().st_size):
            assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        address = f"ws://127.0.0.1:{json.loads(announcement.read_text())['ws_port']}/session"
        socket = websocket.create_connection(address, 90, suppress_origin=True)
        yield Tab(socket)
        socket.close()
    finally:
        process.terminate()
        process.wait(30)
