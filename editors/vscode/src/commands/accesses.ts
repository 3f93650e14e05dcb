import * as vscode from 'vscode';
import { toRange } from '../editors';
import { Failure } from '../failure';
import type { Server } from '../server';

/** VS Code sorts references by place, so reads and writes each get a list of their own. */
export async function findAccesses(server: Server, kind: 'reads' | 'writes'): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== 'sdfgt') throw new Failure("Put the cursor on a name in a graph's text.");
  const [uri, position] = [editor.document.uri, editor.selection.active];
  const request = { uri: uri.toString(), position: { line: position.line, character: position.character } };
  const found = (await server.execute('sdfg.accesses', request))?.[kind] ?? [];
  const places = found.map(place => new vscode.Location(uri, toRange(place.range)));
  await vscode.commands.executeCommand(
    'editor.action.goToLocations',
    uri,
    position,
    places,
    'peek',
    `No ${kind} found`,
  );
}
