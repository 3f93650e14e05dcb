// The ways into the text of a saved graph.

import * as vscode from 'vscode';
import { show } from '../editors';
import { attempt, Failure } from '../failure';
import { isSavedGraph, isTextOfSavedGraph, nameOf, sameUri, textOf } from '../uris';

const EDITOR = 'sdfgt.text';

export async function openAsText(graph: vscode.Uri | undefined): Promise<void> {
  const chosen = graph && (isSavedGraph(graph) || isTextOfSavedGraph(graph)) ? graph : await askForGraph();
  if (!chosen) return;
  if (isTextOfSavedGraph(chosen)) await show(chosen);
  else if (isSavedGraph(chosen)) await show(textOf(chosen));
  else throw new Failure(`${nameOf(chosen)} is not a .sdfg or .sdfgz file on this machine.`);
}

async function askForGraph(): Promise<vscode.Uri | undefined> {
  return (await vscode.window.showOpenDialog({ title: 'Open as Text', filters: { SDFG: ['sdfg', 'sdfgz'] } }))?.[0];
}

/**
 * Swaps two kinds of tab for the text: our entry under Open With, and VS Code's notice that a `.sdfgz` is binary. The
 * notice comes only if no extension claims the file, so DaCe's viewer stays the default wherever it is installed.
 */
export function redirectToText(context: vscode.ExtensionContext): void {
  const swapIfBinary = ({ input, group }: vscode.Tab): void => {
    if (input instanceof vscode.TabInputText && isSavedGraph(input.uri) && input.uri.path.endsWith('.sdfgz')) {
      void attempt(async () => {
        await show(textOf(input.uri), { viewColumn: group.viewColumn });
        const isNotice = (tab: vscode.Tab): boolean =>
          tab.input instanceof vscode.TabInputText && sameUri(tab.input.uri, input.uri);
        await vscode.window.tabGroups.close(allTabs().filter(isNotice), true);
      });
    }
  };
  context.subscriptions.push(
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => opened.forEach(swapIfBinary)),
    vscode.window.registerCustomEditorProvider(EDITOR, {
      openCustomDocument: uri => ({ uri, dispose: () => undefined }),
      resolveCustomEditor({ uri }, panel) {
        void attempt(async () => {
          await openAsText(uri);
          panel.dispose();
        });
      },
    } satisfies vscode.CustomReadonlyEditorProvider),
  );
  allTabs().forEach(swapIfBinary);
}

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(group => group.tabs);
}
