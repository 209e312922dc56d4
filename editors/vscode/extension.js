const { homedir } = require("node:os");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["java", "javascript", "javascriptreact", "typescript", "typescriptreact"];
const DOCUMENT_SELECTOR = [
  ...LANGUAGES.map((language) => ({ scheme: "file", language })),
  // The server renames snapshot keys with a title, so it must see unsaved changes to snapshot files.
  { scheme: "file", pattern: "**/__snapshots__/*.snap" },
];

let client;
let pendingRestart = Promise.resolve();

async function stopServer() {
  const previousClient = client;
  client = undefined;
  if (previousClient?.isRunning()) {
    await previousClient.dispose();
  }
}

async function restartServer(outputChannel) {
  await stopServer();
  const command = vscode.workspace.getConfiguration("tcid").get("path") || "tcid";
  // Windows searches the working directory for `command`, so that must not be the workspace.
  const serverOptions = { command, args: ["server"], options: { cwd: homedir() } };
  client = new LanguageClient("tcid", serverOptions, {
    documentSelector: DOCUMENT_SELECTOR,
    synchronize: { configurationSection: "tcid" },
    outputChannel,
  });
  await client.start();
}

exports.activate = (context) => {
  const outputChannel = vscode.window.createOutputChannel("tcid", { log: true });
  const queueRestart = () => {
    pendingRestart = pendingRestart
      .then(() => restartServer(outputChannel))
      .catch((error) => {
        vscode.window.showErrorMessage(`The tcid server did not start. Install tcid, or set tcid.path. ${error}`);
      });
    return pendingRestart;
  };
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("tcid.restart", queueRestart),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("tcid.path") && queueRestart()),
  );
  return queueRestart();
};

exports.deactivate = stopServer;
