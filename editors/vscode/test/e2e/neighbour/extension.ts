import * as vscode from 'vscode';

export function activate(): void {
  for (const name of ['generate', 'check', 'text', 'save', 'preview', 'graph']) {
    vscode.commands.registerCommand(`sdfg.${name}`, () => vscode.window.showInformationMessage('The neighbour greets'));
  }
  vscode.window.registerCustomEditorProvider('neighbour.viewer', {
    openCustomDocument: uri => ({ uri, dispose: () => undefined }),
    resolveCustomEditor(_, panel) {
      panel.webview.html = "<p>The neighbour's viewer</p>";
    },
  } satisfies vscode.CustomReadonlyEditorProvider);
}
