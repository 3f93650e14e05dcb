import * as vscode from 'vscode';

export const SECTION = 'sdfgt';

export function settings(scope?: vscode.Uri): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION, scope);
}

/** `undefined` leaves the choice to `sdfg.toml`. */
export function configuredTarget(): string | undefined {
  const target = settings().get<string>('target');
  return target === 'default' ? undefined : target;
}

export function serverPreferences(): object {
  return {
    target: configuredTarget() ?? null,
    inlayHints: settings().get('inlayHints'),
    lenses: settings().get('lenses'),
    clientCommands: ['sdfgt.generate', ...(vscode.workspace.isTrusted ? ['sdfgt.run'] : [])],
  };
}

export function onSettingChange(name: string, listener: () => unknown): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(event => {
    if (event.affectsConfiguration(`${SECTION}.${name}`)) listener();
  });
}
