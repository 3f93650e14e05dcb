import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Holds nothing from the graph: that arrives in messages. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, source: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <link rel="stylesheet" href="${asset('style.css')}">
</head>
<body data-source="${encodeURIComponent(source.toString())}">
  <div id="toolbar" role="toolbar">
    <input id="search" type="text" placeholder="Search" aria-label="Search the graph" title="Enter: next match. Shift+Enter: previous match" spellcheck="false">
    <span id="count" role="status"></span>
    <button id="zoom-out" title="Zoom out (-)" aria-label="Zoom out">&minus;</button>
    <button id="zoom-in" title="Zoom in (+)" aria-label="Zoom in">+</button>
    <button id="fit" title="Show the whole graph (0)">Fit</button>
    <button id="reset" title="Fold and zoom as at first">Reset</button>
    <button id="save" title="Save the picture as an SVG file">Save SVG</button>
  </div>
  <div id="problem" role="alert" hidden></div>
  <div id="canvas" class="busy" tabindex="0" role="application"
    aria-label="Graph. Arrows pan. N, P and U select the next, previous and enclosing element. Space folds it, and Enter goes to its source."></div>
  <div id="selected" role="status"></div>
  <script nonce="${nonce}" src="${asset('graph.js')}"></script>
</body>
</html>`;
}
