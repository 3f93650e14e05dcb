import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { documentFor, show } from '../editors';
import { nameOf } from '../uris';

export interface Example {
  /** From the folder of examples. */
  file: string;
  computes: string;
  shows: string;
}

export async function newExample(extension: vscode.Uri): Promise<void> {
  const folder = vscode.Uri.joinPath(extension, 'examples');
  const examples = JSON.parse(await readFile(vscode.Uri.joinPath(folder, 'index.json').fsPath, 'utf8')) as Example[];
  const items = examples.map(({ file, computes, shows }) => ({ label: file, description: computes, detail: shows }));
  const picked = await vscode.window.showQuickPick(items, {
    title: 'New Example',
    matchOnDescription: true,
    matchOnDetail: true,
  });
  if (!picked) return;

  const example = vscode.Uri.joinPath(folder, picked.label);
  const home = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const copy = await vscode.window.showSaveDialog({
    title: 'Save the Example',
    defaultUri: vscode.Uri.joinPath(home, nameOf(example)),
  });
  if (!copy) return;
  await vscode.workspace.fs.writeFile(copy, await readFile(example.fsPath));
  await show(documentFor(copy));
}
