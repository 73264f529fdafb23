import base64
import json
import os
import select
import shutil
import signal
import subprocess

import pytest

# Its debugging channel is a pair of pipes, and no name resolves.
FLAGS = (
    *("--headless", "--no-sandbox", "--disable-gpu", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--disable-breakpad", "--no-proxy-server"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"),
    *("--disable-dev-shm-usage", "--hide-scrollbars"),
)
PATIENCE_SECONDS = 120
TWO_FRAMES = (
    "new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
)


class Browser:
    """One tab of Chromium, driven by its DevTools protocol."""

    def __init__(self, program, profile):
        self._process = subprocess.Popen(
            [
                *("sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh"),
                *(program, *FLAGS, f"--user-data-dir={profile}"),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._unread, self._events, self._calls = b"", [], 0
        self._session = {}

    def attach(self):
        tab = self._call("Target.createTarget", url="about:blank")
        self._session = self._call(
            "Target.attachToTarget", flatten=True, **tab
        )
        for domain in "Page", "Network", "Runtime", "Log":
            self._call(f"{domain}.enable")

    def close(self):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()

    def _receive(self):
        pipe = self._process.stdout
        while b"\0" not in self._unread:
            assert select.select([pipe], [], [], PATIENCE_SECONDS)[0]
            more = os.read(pipe.fileno(), 1 << 20)
            assert more, "Chromium has stopped"
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(message))
        return self._events[-1]

    def _call(self, method, **params):
        self._calls += 1
        call = {"id": self._calls, "method": method, "params": params}
        self._process.stdin.write(
            json.dumps(call | self._session).encode() + b"\0"
        )
        self._process.stdin.flush()
        while (answer := self._receive()).get("id") != self._calls:
            pass
        return answer["result"]

    def _seen(self, method):
        return [e["params"] for e in self._events if e.get("method") == method]

    def open(self, page, width=1280):
        self._call(
            "Emulation.setDeviceMetricsOverride",
            **{"width": width, "height": 900},
            **{"deviceScaleFactor": 1, "mobile": False},
        )
        self._url = page.as_uri()
        self._events.clear()
        self._call("Page.navigate", url=self._url)
        while not self._seen("Page.loadEventFired"):
            self._receive()
        self.ask(TWO_FRAMES)

    def ask(self, expression):
        answer = self._call(
            "Runtime.evaluate",
            expression=expression,
            returnByValue=True,
            awaitPromise=True,
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def requests(self):
        """What the page asked for, other than itself and its inline data."""
        sent = self._seen("Network.requestWillBeSent")
        urls = [one["request"]["url"] for one in sent]
        return [
            u for u in urls if u != self._url and not u.startswith("data:")
        ]

    def complaints(self):
        return [
            *self._seen("Runtime.exceptionThrown"),
            *self._seen("Runtime.consoleAPICalled"),
            *self._seen("Log.entryAdded"),
        ]

    def screenshot(self, file):
        size = self._call("Page.getLayoutMetrics")["cssContentSize"]
        image = self._call(
            "Page.captureScreenshot",
            captureBeyondViewport=True,
            clip=size | {"scale": 1},
        )
        file.write_bytes(base64.b64decode(image["data"]))


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium, which util/test installs")
    started = Browser(program, tmp_path_factory.mktemp("chromium"))
    try:
        started.attach()
        yield started
    finally:
        started.close()
