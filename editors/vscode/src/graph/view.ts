// One graph view: asks the server for pictures, and links them to the source.

import * as vscode from 'vscode';
import { loadDocument, show, toRange, visibleEditors } from '../editors';
import { attempt } from '../failure';
import type { GraphElement, Picture, Reveal } from '../protocol';
import { Refresher, TYPING_PAUSE_MS } from '../refresher';
import type { Server } from '../server';
import { folderOf, sameUri, stemOf } from '../uris';
import { messageOf, sentence } from '../wording';
import type { FromPage, ToPage } from './messages';

const CURSOR_PAUSE_MS = 120;

export class GraphView {
  /** Whether each box that the user folded or unfolded is collapsed. */
  private readonly folds = new Map<string, boolean>();
  private search = '';
  private reveal?: Reveal;
  private picture?: Picture;
  /** The selection that a click in the picture made, which must not come back as a move of the cursor. */
  private ownSelection?: vscode.Range;
  private isClosed = false;
  private readonly refresher = new Refresher(() => this.draw());

  constructor(
    readonly panel: vscode.WebviewPanel,
    readonly source: vscode.Uri,
    private readonly server: Server,
  ) {
    const listeners = vscode.Disposable.from(
      this.refresher,
      panel.webview.onDidReceiveMessage((message: FromPage) => attempt(() => this.receive(message))),
      panel.onDidChangeViewState(() => this.refresher.request(TYPING_PAUSE_MS)),
      server.onDidStart(() => this.refresher.request()),
      vscode.window.onDidChangeActiveColorTheme(() => this.refresher.request()),
      vscode.window.onDidChangeTextEditorSelection(event => this.followCursor(event)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (sameUri(document.uri, source) && contentChanges.length > 0) this.refresher.request(TYPING_PAUSE_MS);
      }),
      // The colours of errors also change with the target and with sdfg.toml.
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        if (uris.some(uri => sameUri(uri, source))) this.refresher.request(TYPING_PAUSE_MS);
      }),
    );
    panel.onDidDispose(() => {
      this.isClosed = true;
      listeners.dispose();
    });
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case 'showSource':
        return this.showSource(
          this.picture?.elements.find(({ id }) => id === message.id),
          message.focus,
        );
      case 'save':
        return this.save();
      case 'ready': {
        const cursor = visibleEditors(this.source)[0]?.selection.active;
        if (cursor && cursor.line + cursor.character > 0) this.revealAt(cursor);
        this.picture = undefined;
        break;
      }
      case 'fold':
        this.folds.set(message.id, message.collapse);
        break;
      case 'resetFolding':
        this.folds.clear();
        break;
      case 'search':
        this.search = message.text;
        break;
      case 'reveal':
        this.reveal = { id: message.id };
        break;
    }
    this.refresher.request(message.type === 'search' ? TYPING_PAUSE_MS : 0);
  }

  private followCursor({ textEditor, selections: [selection] }: vscode.TextEditorSelectionChangeEvent): void {
    if (!selection || !sameUri(textEditor.document.uri, this.source) || this.ownSelection?.isEqual(selection)) return;
    this.ownSelection = undefined;
    this.revealAt(selection.start);
    this.refresher.request(CURSOR_PAUSE_MS);
  }

  private revealAt({ line, character }: vscode.Position): void {
    this.reveal = { position: { line, character } };
  }

  private async draw(): Promise<void> {
    if (this.isClosed || !this.panel.visible) return;
    const { reveal, search } = this;
    this.reveal = undefined;
    const folded = (wanted: boolean): string[] =>
      [...this.folds].flatMap(([id, collapsed]) => (collapsed === wanted ? id : []));
    const { Light, HighContrastLight } = vscode.ColorThemeKind;
    const theme = [Light, HighContrastLight].includes(vscode.window.activeColorTheme.kind) ? 'light' : 'dark';
    this.post({ type: 'busy' });
    try {
      await loadDocument(this.source);
      const folding = { expand: folded(false), collapse: folded(true) };
      const picture = await this.server.execute('sdfg.graph', {
        uri: this.source.toString(),
        theme,
        ...folding,
        reveal,
        search: search || undefined,
      });
      for (const id of picture.expanded) this.folds.set(id, false);
      const { svg, width, height } = picture;
      this.post({
        type: 'drawing',
        picture: svg === this.picture?.svg ? undefined : { svg, width, height },
        select: reveal && picture.revealed,
        search,
        matches: picture.matches.map(({ id }) => id),
      });
      this.picture = picture;
      if (reveal && 'id' in reveal)
        await this.showSource(
          picture.matches.find(({ id }) => id === reveal.id),
          false,
        );
    } catch (error) {
      this.post({ type: 'problem', message: sentence(messageOf(error)) });
    }
  }

  private post(message: ToPage): void {
    if (!this.isClosed) void this.panel.webview.postMessage(message);
  }

  private async showSource(element: GraphElement | undefined, focus: boolean): Promise<void> {
    if (!element?.range) return;
    const { start, end } = (this.ownSelection = toRange(element.range));
    const viewColumn =
      this.panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
    await show(this.source, { viewColumn, preserveFocus: !focus });
    // The start is what is scrolled to: the end may be a thousand lines on.
    for (const editor of visibleEditors(this.source)) {
      editor.selection = new vscode.Selection(end, start);
      editor.revealRange(new vscode.Range(start, start), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  private async save(): Promise<void> {
    const svg = this.picture?.svg;
    if (svg === undefined) return;
    const defaultUri =
      this.source.scheme === 'untitled'
        ? undefined
        : vscode.Uri.joinPath(folderOf(this.source), `${stemOf(this.source)}.svg`);
    const file = await vscode.window.showSaveDialog({
      title: 'Save the Picture',
      defaultUri,
      filters: { SVG: ['svg'] },
    });
    if (file) await vscode.workspace.fs.writeFile(file, Buffer.from(svg));
  }
}
