"""A synchronous protocol client for `tcid server`. It shares no code with the server or with pygls."""

import json
import re
import subprocess
import sys
import threading
from itertools import count
from queue import Queue

TIMEOUT_SECONDS = 120
CAPABILITIES = {
    "workspace": {"configuration": True, "workspaceFolders": True, "workspaceEdit": {"documentChanges": True}},
    "textDocument": {"codeAction": {"disabledSupport": True}},
}


class Client:
    def __init__(self, directory, capabilities=CAPABILITIES, **initialize_params):
        command = [sys.executable, "-m", "tcid", "server"]
        self.process = subprocess.Popen(command, cwd=directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.settings = {}
        """The `tcid` section by workspace folder."""
        self.versions, self.texts = {}, {}
        self._messages, self._unread, self._request_ids = Queue(), [], count(1)
        threading.Thread(target=self._read_messages, daemon=True).start()
        params = {"processId": None, "rootUri": None, "capabilities": capabilities} | initialize_params
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        try:
            self.process.wait(TIMEOUT_SECONDS)
        finally:
            self.process.kill()

    def _read_messages(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                length = int(header.removeprefix(b"Content-Length:"))
                while stream.readline().strip():
                    pass
                self._messages.put(json.loads(stream.read(length)))
        self._messages.put(None)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self._send(method=method, params=params)

    def send_request(self, method, params=None):
        self._send(id=(request_id := next(self._request_ids)), method=method, params=params)
        return request_id

    def wait_for_response(self, request_id):
        return self.wait_for_message(lambda message: "method" not in message and message["id"] == request_id)

    def request(self, method, params=None):
        response = self.wait_for_response(self.send_request(method, params))
        assert "error" not in response, response
        return response["result"]

    def wait_for_message(self, predicate):
        """Remove and return the first message that satisfies `predicate`. Requests for settings are answered."""
        while not (matches := [message for message in self._unread if predicate(message)]):
            message = self._messages.get(timeout=TIMEOUT_SECONDS)
            assert message is not None, "the server closed its output"
            if message.get("method") == "workspace/configuration":
                sections = [self._get_settings(item["scopeUri"]) for item in message["params"]["items"]]
                self._send(id=message["id"], result=sections)
            else:
                self._unread.append(message)
        self._unread.remove(matches[0])
        return matches[0]

    def _get_settings(self, uri):
        return next((value for path, value in self.settings.items() if uri.startswith(f"{path.as_uri()}/")), None)

    def wait_for_notification(self, method):
        return self.wait_for_message(lambda message: message.get("method") == method)["params"]

    def wait_for_diagnostics(self, path):
        """Return the next diagnostics of the current version of `path`."""
        expected = "textDocument/publishDiagnostics", path.as_uri(), self.versions.get(path)

        def is_expected(message):
            params = message.get("params", {})
            return (message.get("method"), params.get("uri"), params.get("version")) == expected

        return self.wait_for_message(is_expected)["params"]["diagnostics"]

    def send_open(self, path, text):
        self.versions[path], self.texts[path] = 1, text
        document = {"uri": path.as_uri(), "languageId": "", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def open_document(self, path, text):
        self.send_open(path, text)
        return self.wait_for_diagnostics(path)

    def send_change(self, path, text):
        self.versions[path], self.texts[path] = self.versions[path] + 1, text
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def change_document(self, path, text):
        self.send_change(path, text)
        return self.wait_for_diagnostics(path)

    def save_document(self, path):
        self.notify("textDocument/didSave", {"textDocument": {"uri": path.as_uri()}})
        return self.wait_for_diagnostics(path)

    def close_document(self, path):
        del self.versions[path], self.texts[path]
        self.notify("textDocument/didClose", {"textDocument": {"uri": path.as_uri()}})
        return self.wait_for_diagnostics(path)

    def list_actions(self, path, selection, **context):
        return self.request("textDocument/codeAction", build_action_params(path, selection, **context))

    def apply_action(self, action, path):
        """Return the text of `path` after `action`. A file that is not open is read from disk."""
        (change,) = (item for item in action["edit"]["documentChanges"] if item["textDocument"]["uri"] == path.as_uri())
        assert change["textDocument"].get("version") == self.versions.get(path)
        return apply_text_edits(self.texts[path] if path in self.texts else path.read_text(), change["edits"])


def build_action_params(path, selection, **context):
    return {"textDocument": {"uri": path.as_uri()}, "range": selection, "context": {"diagnostics": [], **context}}


def convert_range(text, text_range, encoding="utf-16"):
    """Return the slice of `text` that the protocol's `text_range` denotes."""
    codec, unit_size = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}[encoding]
    line_starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text))]

    def convert_position(position):
        start = line_starts[position["line"]]
        prefix = text[start:].encode(codec, "surrogatepass")[: position["character"] * unit_size]
        return start + len(prefix.decode(codec, "surrogatepass"))

    return slice(convert_position(text_range["start"]), convert_position(text_range["end"]))


def apply_text_edits(text, edits, encoding="utf-16"):
    replacements = [(convert_range(text, edit["range"], encoding), edit["newText"]) for edit in edits]
    for span, new_text in sorted(replacements, key=lambda item: item[0].start, reverse=True):
        text = text[: span.start] + new_text + text[span.stop :]
    return text
