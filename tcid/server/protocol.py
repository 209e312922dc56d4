"""Serves the Language Server Protocol on standard input and output."""

import asyncio
import os
import sys
from contextlib import suppress
from functools import cache, reduce
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from ..scoring.loader import load_scorer
from .actions import FIX_ALL, QUICK_FIX, ActionBuilder, Buffer, ClientFeatures
from .document import Document, run_in_check_thread
from .settings import SECTION, get_section

# Polling needs no client support: Neovim on Linux watches no files, and no editor watches those above its workspace.
_CONFIG_POLL_SECONDS = 1
_SETTINGS_TIMEOUT_SECONDS = 10


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> Any:
        """Call the handler directly. pygls 3.0 never releases the future that its own method creates for each edit."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)


class TcidServer(LanguageServer):
    """The connection to one editor, and its open documents."""

    def __init__(self) -> None:
        # pygls applies incremental changes by `str.splitlines`, which also splits at U+2028 and form feeds.
        sync_kind = types.TextDocumentSyncKind.Full
        super().__init__("tcid", version("tcid"), text_document_sync_kind=sync_kind, protocol_cls=_Protocol)
        self.documents: dict[str, Document] = {}
        self.get_scorer = cache(load_scorer)
        """Documents share each scorer, and keep its cached scores when their settings are reloaded."""
        self.default_settings: object = None
        """The settings that the editor sent unasked. They apply if it returns none for a document."""
        self.poll_task: asyncio.Task[None] | None = None
        self.is_shut_down = False

    @property
    def client_features(self) -> ClientFeatures:
        """See `Client.client_features`."""
        return ClientFeatures(
            types.PositionEncodingKind(self.workspace.position_encoding).value,
            self._has_capability("workspace.workspace_edit.document_changes"),
            self._has_capability("text_document.code_action.disabled_support"),
        )

    async def fetch_settings(self, uri: str) -> object:
        """See `Client.fetch_settings`. The editor resolves `uri` to the settings of its workspace folder."""
        if self._has_capability("workspace.configuration"):
            params = types.ConfigurationParams([types.ConfigurationItem(uri, SECTION)])
            with suppress(JsonRpcException, TimeoutError):
                sections = await asyncio.wait_for(self.workspace_configuration_async(params), _SETTINGS_TIMEOUT_SECONDS)
                if sections and sections[0] is not None:
                    return sections[0]
        return self.default_settings

    def publish_diagnostics(self, uri: str, version: int | None, diagnostics: list[types.Diagnostic]) -> None:
        """See `Client.publish_diagnostics`."""
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))

    def log_message(self, message: str) -> None:
        """See `Client.log_message`."""
        self.window_log_message(types.LogMessageParams(types.MessageType.Info, message))

    def show_warning(self, message: str) -> None:
        """See `Client.show_warning`."""
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def _has_capability(self, name: str) -> bool:
        capabilities: object = self.client_capabilities
        return bool(reduce(lambda value, key: getattr(value, key, None), name.split("."), capabilities))


_server = TcidServer()


def run_server() -> NoReturn:
    """Serve until the editor disconnects. Exit with 0 if it requested a shutdown first, and otherwise with 1."""
    output, sys.stdout = sys.stdout, sys.stderr  # A library's `print` would corrupt the message stream.
    _server.start_io(sys.stdin.buffer, output.buffer)
    os._exit(0 if _server.is_shut_down else 1)  # A normal exit would wait for a running request to the judge.


@_server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    _server.default_settings = get_section(params.initialization_options)
    _server.poll_task = asyncio.create_task(_poll_config_files())


async def _poll_config_files() -> None:
    while not _server.is_shut_down:
        for document in _server.documents.values():
            document.poll_config()
        await asyncio.sleep(_CONFIG_POLL_SECONDS)


@_server.feature(types.SHUTDOWN)
def _shut_down(_: None) -> None:
    _server.is_shut_down = True


@_server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _open_document(params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if (path := to_fs_path(item.uri)) is None:  # Only a `file:` URI has a project.
        return
    if previous := _server.documents.get(item.uri):
        previous.close()
    buffer = _build_buffer(item.uri, item.version, item.text)
    _server.documents[item.uri] = Document(_server, Path(path), buffer, _server.get_scorer)
    _server.documents[item.uri].schedule_check(use_judge=True)


@_server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _change_document(params: types.DidChangeTextDocumentParams) -> None:
    identifier = params.text_document
    if (document := _server.documents.get(identifier.uri)) and params.content_changes:
        document.buffer = _build_buffer(identifier.uri, identifier.version, params.content_changes[-1].text)
        document.schedule_check()


def _build_buffer(uri: str, version: int, text: str) -> Buffer:
    return Buffer(uri, version, text.encode(errors="replace"))  # A lone surrogate becomes `?`, also one UTF-16 unit.


@_server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _save_document(params: types.DidSaveTextDocumentParams) -> None:
    if document := _server.documents.get(params.text_document.uri):
        document.schedule_check(reload=True, use_judge=True)


@_server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _close_document(params: types.DidCloseTextDocumentParams) -> None:
    if document := _server.documents.pop(params.text_document.uri, None):
        document.close()


@_server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
def _change_settings(params: types.DidChangeConfigurationParams) -> None:
    if (section := get_section(params.settings)) is not None:
        _server.default_settings = section
    _reload_documents()


@_server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def _change_workspace_folders(_: types.DidChangeWorkspaceFoldersParams) -> None:
    _reload_documents()


def _reload_documents() -> None:
    for document in _server.documents.values():
        document.schedule_check(reload=True)


@_server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL]))
async def _list_code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (document := _server.documents.get(params.text_document.uri)):
        return []
    buffer = document.buffer
    analysis = await document.wait_for_analysis()
    if not (analysis and analysis.findings) or document.buffer is not buffer:
        return []
    open_buffers = {Path(os.path.realpath(other.path)): other.buffer for other in _server.documents.values()}
    builder = ActionBuilder(buffer, analysis, open_buffers, _server.client_features)
    actions = await run_in_check_thread(builder.build_actions, params.range, params.context)
    return actions if document.buffer is buffer else []
