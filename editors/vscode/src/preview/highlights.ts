// Marks, on the other side, what the cursor is on, and code that is out of date.

import * as vscode from 'vscode';
import { toRange } from '../editors';
import type { Link } from '../protocol';
import { sameUri } from '../uris';
import { linksFrom, linkTo } from './links';
import { type Preview, sourceOfPreview } from './preview';

const LINKED = {
  backgroundColor: new vscode.ThemeColor('editor.selectionHighlightBackground'),
  overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.rangeHighlightForeground'),
};

export function linesOf(link: Link): vscode.Range {
  return new vscode.Range(link.startLine, 0, link.endLine - 1, 0);
}

export class Highlights implements vscode.Disposable {
  private readonly lines = vscode.window.createTextEditorDecorationType({ ...LINKED, isWholeLine: true });
  private readonly statement = vscode.window.createTextEditorDecorationType(LINKED);
  private readonly faded = vscode.window.createTextEditorDecorationType({ opacity: '0.5' });
  /** The lens that says the same is seen only at the top of the code. */
  private readonly notice = vscode.window.createStatusBarItem('preview', vscode.StatusBarAlignment.Left);
  private readonly listeners = [
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor && this.find(textEditor.document.uri)) this.update();
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => this.update()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (sourceOfPreview(document.uri)) this.update();
    }),
  ];

  constructor(private readonly find: (uri: vscode.Uri) => Preview | undefined) {
    this.notice.name = 'SDFG Preview';
    this.notice.text = '$(warning) The preview is out of date';
    this.notice.command = 'workbench.actions.view.problems';
    this.notice.backgroundColor = new vscode.ThemeColor('statusBarItem.warningBackground');
  }

  update(): void {
    let problem: string | undefined;
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri, lineCount } = editor.document;
      const preview = this.find(uri);
      const isCode = sourceOfPreview(uri) !== undefined;
      const ranges = preview ? this.linkedIn(uri, preview) : [];
      editor.setDecorations(isCode ? this.lines : this.statement, ranges);
      if (isCode) editor.setDecorations(this.faded, preview?.problem ? [new vscode.Range(0, 0, lineCount, 0)] : []);
      if (isCode) problem ??= preview?.problem;
      if (ranges[0])
        editor.revealRange(
          ranges[0].with({ end: ranges[0].start }),
          vscode.TextEditorRevealType.InCenterIfOutsideViewport,
        );
    }
    this.notice.tooltip = problem;
    if (problem) this.notice.show();
    else this.notice.hide();
  }

  dispose(): void {
    vscode.Disposable.from(this.lines, this.statement, this.faded, this.notice, ...this.listeners).dispose();
  }

  /** What the cursor of the active editor stands for in the document `uri`. */
  private linkedIn(uri: vscode.Uri, preview: Preview): vscode.Range[] {
    const active = vscode.window.activeTextEditor;
    if (!active || !preview.isCurrent || this.find(active.document.uri) !== preview) return [];
    const [fromSource, inSource] = [sameUri(active.document.uri, preview.source), sameUri(uri, preview.source)];
    if (fromSource === inSource) return [];
    if (fromSource) return linksFrom(preview.fileAt(uri)?.links ?? [], active.selection.active).map(linesOf);
    const link = linkTo(preview.fileAt(active.document.uri)?.links ?? [], active.selection.active.line);
    return link ? [toRange(link.range)] : [];
  }
}
