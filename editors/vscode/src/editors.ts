// Finding and showing the documents and editors of a graph.

import * as vscode from 'vscode';
import type { Range } from 'vscode-languageclient';
import { Failure } from './failure';
import { fileOf, isSavedGraph, nameOf, sameUri, textOf } from './uris';

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(document => sameUri(document.uri, uri));
}

export function visibleEditors(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(editor => sameUri(editor.document.uri, uri));
}

function columnOf(uri: vscode.Uri): vscode.ViewColumn | undefined {
  const shows = (tab: vscode.Tab): boolean => tab.input instanceof vscode.TabInputText && sameUri(tab.input.uri, uri);
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const groups = [activeTabGroup, ...all];
  const group =
    groups.find(({ activeTab }) => activeTab && shows(activeTab)) ?? groups.find(({ tabs }) => tabs.some(shows));
  return group?.viewColumn;
}

/**
 * Shows a document where it has a tab already, if it has one. `showTextDocument` would keep it open, and its problems
 * listed, for minutes after the tab closes.
 */
export async function show(uri: vscode.Uri, options: vscode.TextDocumentShowOptions = {}): Promise<void> {
  const viewColumn = columnOf(uri) ?? options.viewColumn;
  await vscode.commands.executeCommand('vscode.openWith', uri, 'default', { preview: false, ...options, viewColumn });
}

/** Shows the document that a view is about to be opened beside. */
export async function showSource(graph: vscode.Uri): Promise<vscode.TextEditor> {
  const uri = documentFor(graph);
  await show(uri);
  const [editor] = visibleEditors(uri);
  if (!editor) throw new Failure(`${nameOf(graph)} could not be opened as text.`);
  return editor;
}

/** The server knows the text of a saved graph only while its document is open. */
export async function loadDocument(uri: vscode.Uri): Promise<vscode.TextDocument> {
  return openDocument(uri) ?? vscode.workspace.openTextDocument(uri);
}

/** The document to work on: the text of a saved graph, unless its JSON is being looked at. */
export function documentFor(graph: vscode.Uri): vscode.Uri {
  return isSavedGraph(graph) && visibleEditors(graph).length === 0 ? textOf(graph) : graph;
}

/** Saves the graph's edits, for the command line to read, and returns its file. */
export async function savedFile(graph: vscode.Uri): Promise<vscode.Uri> {
  if (graph.scheme === 'untitled') throw new Failure('Save the graph as a .sdfgt file first.');
  const document = openDocument(documentFor(graph));
  if (document?.isDirty && !(await document.save())) {
    throw new Failure(`Nothing was done, because ${nameOf(graph)} could not be saved.`);
  }
  return fileOf(graph);
}

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
