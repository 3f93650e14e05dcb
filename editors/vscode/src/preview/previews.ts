// The read-only documents that show previews.

import * as vscode from 'vscode';
import { show, showSource, toRange } from '../editors';
import { Failure } from '../failure';
import { TYPING_PAUSE_MS } from '../refresher';
import type { Server } from '../server';
import { onSettingChange } from '../settings';
import { Highlights, linesOf } from './highlights';
import { linksFrom, linkTo } from './links';
import { Preview, PREVIEW_SCHEME, sourceOfPreview } from './preview';

export class Previews
  implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider, vscode.DefinitionProvider
{
  private readonly bySource = new Map<string, Preview>();
  private readonly highlights = new Highlights(uri => this.find(uri));
  private readonly contentChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChange = this.contentChanged.event;
  readonly onDidChangeCodeLenses = this.lensesChanged.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    const refreshAll = (): void => this.bySource.forEach(preview => preview.refresher.request());
    const projectSettings = vscode.workspace.createFileSystemWatcher('**/sdfg.toml');
    context.subscriptions.push(
      this.highlights,
      projectSettings,
      ...[projectSettings.onDidCreate, projectSettings.onDidChange, projectSettings.onDidDelete].map(on =>
        on(refreshAll),
      ),
      onSettingChange('target', refreshAll),
      server.onDidStart(refreshAll),
      vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: PREVIEW_SCHEME }, this),
      vscode.languages.registerDefinitionProvider({ scheme: PREVIEW_SCHEME }, this),
      vscode.workspace.onDidOpenTextDocument(({ uri }) => this.bySource.get(uri.toString())?.refresher.request()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.bySource.get(document.uri.toString())?.refresher.request(TYPING_PAUSE_MS);
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.forEach(tab => this.noticeClosed(tab))),
    );
  }

  async open(graph: vscode.Uri): Promise<{ source: vscode.TextEditor; preview: Preview }> {
    const source = await showSource(graph);
    const preview = this.previewOf(source.document.uri);
    await show(preview.uriOf(), { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
    return { source, preview };
  }

  async goToGenerated(graph: vscode.Uri): Promise<void> {
    const { source, preview } = await this.open(graph);
    await preview.loaded();
    if (preview.problem) throw new Failure(`Correct the graph's errors first. ${preview.problem}`);
    if (!preview.isCurrent)
      throw new Failure('The code is still being generated. Try again when the preview has changed.');
    for (const file of preview.files) {
      const [link] = linksFrom(file.links, source.selection.active);
      if (!link) continue;
      const { start } = linesOf(link);
      await show(preview.uriOf(file), { selection: new vscode.Range(start, start) });
      return;
    }
    throw new Failure('No generated line comes from this place. Put the cursor on a statement.');
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const preview = this.previewOf(vscode.Uri.parse(uri.query));
    await preview.loaded();
    return preview.fileAt(uri)?.text ?? '// The code appears here when the graph has no errors.\n';
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const preview = this.find(uri);
    if (!preview) return [];
    const others = preview.files.filter(file => file !== preview.fileAt(uri));
    const commands: vscode.Command[] = preview.problem
      ? [
          {
            title: `$(warning) ${preview.files.length > 0 ? 'Out of date. ' : ''}${preview.problem}`,
            command: 'workbench.actions.view.problems',
          },
        ]
      : others.map(file => ({ title: file.name, command: 'vscode.open', arguments: [preview.uriOf(file)] }));
    return commands.map(command => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command));
  }

  provideDefinition({ uri }: vscode.TextDocument, { line }: vscode.Position): vscode.Location | undefined {
    const preview = this.find(uri);
    const link = preview?.isCurrent && linkTo(preview.fileAt(uri)?.links ?? [], line);
    return link ? new vscode.Location(preview.source, toRange(link.range)) : undefined;
  }

  /** By the URI of its graph or of one of its files. */
  private find(uri: vscode.Uri): Preview | undefined {
    return this.bySource.get((sourceOfPreview(uri) ?? uri).toString());
  }

  private previewOf(source: vscode.Uri): Preview {
    const known = this.find(source);
    if (known) return known;
    const preview = new Preview(source, this.server);
    this.bySource.set(source.toString(), preview);
    preview.onDidUpdate(() => {
      for (const { uri } of vscode.workspace.textDocuments) {
        if (sourceOfPreview(uri) && this.find(uri) === preview) this.contentChanged.fire(uri);
      }
      this.lensesChanged.fire();
      this.highlights.update();
    });
    preview.refresher.request();
    return preview;
  }

  /** Stops generating when the last tab of a preview closes. */
  private noticeClosed(closed: vscode.Tab): void {
    const shownBy = ({ input }: vscode.Tab): Preview | undefined =>
      input instanceof vscode.TabInputText && sourceOfPreview(input.uri) ? this.find(input.uri) : undefined;
    const preview = shownBy(closed);
    if (!preview || vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(tab => shownBy(tab) === preview))) return;
    preview.refresher.dispose();
    this.bySource.delete(preview.source.toString());
    this.highlights.update();
  }
}
