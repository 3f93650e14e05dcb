// Which documents are graphs, and the files behind them.

import { posix } from 'node:path';
import * as vscode from 'vscode';

export const TEXT_SCHEME = 'sdfg-text';
const TEXT_SUFFIX = '.sdfgt';

/** The documents that the server reads. `.sdfg` goes by name: its language is DaCe's, if that extension is there. */
export const GRAPH_DOCUMENTS = [
  ...['file', 'untitled', TEXT_SCHEME].map(scheme => ({ scheme, language: 'sdfgt' })),
  { scheme: 'file', pattern: '**/*.sdfg' },
];

export function isGraphDocument(document: vscode.TextDocument): boolean {
  return vscode.languages.match(GRAPH_DOCUMENTS, document) > 0;
}

/** A file of DaCe's JSON, compressed or not. */
export function isSavedGraph(uri: vscode.Uri): boolean {
  return uri.scheme === 'file' && /\.sdfgz?$/.test(uri.path);
}

export function isTextOfSavedGraph(uri: vscode.Uri): boolean {
  return uri.scheme === TEXT_SCHEME && /\.sdfgz?\.sdfgt$/.test(uri.path);
}

export function textOf(file: vscode.Uri): vscode.Uri {
  return file.with({ scheme: TEXT_SCHEME, path: file.path + TEXT_SUFFIX });
}

/** The file that a document is saved in. */
export function fileOf(uri: vscode.Uri): vscode.Uri {
  if (uri.scheme !== TEXT_SCHEME) return uri;
  return uri.with({
    scheme: 'file',
    path: isTextOfSavedGraph(uri) ? uri.path.slice(0, -TEXT_SUFFIX.length) : uri.path,
  });
}

export function nameOf(uri: vscode.Uri): string {
  return posix.basename(fileOf(uri).path);
}

export function stemOf(uri: vscode.Uri): string {
  return posix.parse(fileOf(uri).path).name;
}

export function folderOf(uri: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(fileOf(uri), '..');
}

export function sameUri(a: vscode.Uri, b: vscode.Uri): boolean {
  return a.toString() === b.toString();
}
