// The open graph views, one for each document.

import * as vscode from 'vscode';
import { showSource } from '../editors';
import type { Server } from '../server';
import { nameOf, sameUri } from '../uris';
import type { PageState } from './messages';
import { pageHtml } from './page';
import { GraphView } from './view';

const VIEW_TYPE = 'sdfgt.graph';

export class GraphViews implements vscode.WebviewPanelSerializer<PageState | undefined> {
  private readonly views = new Set<GraphView>();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, this));
  }

  get activeSource(): vscode.Uri | undefined {
    return [...this.views].find(view => view.panel.active)?.source;
  }

  async open(graph: vscode.Uri): Promise<void> {
    const { uri } = (await showSource(graph)).document;
    const known = [...this.views].find(view => sameUri(view.source, uri));
    if (known) {
      known.panel.reveal();
      return;
    }
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.attach(
      vscode.window.createWebviewPanel(VIEW_TYPE, `Graph of ${nameOf(uri)}`, place, { retainContextWhenHidden: true }),
      uri,
    );
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, state?: PageState): Promise<void> {
    if (state) this.attach(panel, vscode.Uri.parse(state.source));
    else panel.dispose();
    return Promise.resolve();
  }

  private attach(panel: vscode.WebviewPanel, source: vscode.Uri): void {
    const view = new GraphView(panel, source, this.server);
    this.views.add(view);
    panel.onDidDispose(() => this.views.delete(view));
    const assets = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageHtml(panel.webview, assets, source);
  }
}
