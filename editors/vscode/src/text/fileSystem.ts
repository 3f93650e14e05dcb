// The `sdfg-text` scheme: `x.sdfgz.sdfgt` is the text of `x.sdfgz`.

import * as vscode from 'vscode';
import { report } from '../failure';
import { Refresher, TYPING_PAUSE_MS } from '../refresher';
import type { Server } from '../server';
import { fileOf, folderOf, isTextOfSavedGraph, nameOf, sameUri, TEXT_SCHEME } from '../uris';
import { messageOf, sentence } from '../wording';
import { SavedGraph } from './savedGraph';

const { fs } = vscode.workspace;

/** Other names and folders are those on disk, so that Save As and the breadcrumbs work. */
export class TextFileSystem implements vscode.FileSystemProvider {
  private readonly graphs = new Map<string, SavedGraph>();
  /** When each text last went out of date. Edits to open JSON do that without touching the file. */
  private readonly outdatedAt = new Map<string, number>();
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    const notice = (document: vscode.TextDocument): void => this.graphs.get(document.uri.toString())?.noticeEditor();
    context.subscriptions.push(
      vscode.workspace.registerFileSystemProvider(TEXT_SCHEME, this, { isCaseSensitive: true }),
      vscode.workspace.onDidOpenTextDocument(notice),
      vscode.workspace.onDidChangeTextDocument(({ document }) => notice(document)),
      server.onDidStart(() => this.graphs.forEach(graph => graph.noticeNewServer())),
    );
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const stat = await fs.stat(fileOf(uri));
    if (!isTextOfSavedGraph(uri)) return stat;
    // The text's size is unknown until it is printed, and the JSON's would make VS Code balk at a large graph.
    return { ...stat, size: 0, mtime: Math.max(stat.mtime, this.outdatedAt.get(uri.toString()) ?? 0) };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    if (!isTextOfSavedGraph(uri)) return fs.readFile(fileOf(uri));
    await this.stat(uri);
    try {
      return Buffer.from(await this.graph(uri).read());
    } catch (error) {
      // VS Code only says that the error was unexpected.
      void report(error);
      return reworded(error);
    }
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    if (!isTextOfSavedGraph(uri)) return fs.writeFile(fileOf(uri), content);
    await this.graph(uri).write(new TextDecoder().decode(content)).catch(reworded);
  }

  watch(uri: vscode.Uri): vscode.Disposable {
    if (!isTextOfSavedGraph(uri)) return vscode.Disposable.from();
    const refresher = new Refresher(async () => {
      // Printing anew after a save would take the user's comments and layout from under their cursor.
      if (await this.graph(uri).isAsWritten()) return;
      this.outdatedAt.set(uri.toString(), Date.now());
      this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    });
    const notice = (file: vscode.Uri): void => {
      if (sameUri(file, fileOf(uri))) refresher.request(TYPING_PAUSE_MS);
    };
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(folderOf(uri), '*.{sdfg,sdfgz}'),
    );
    watcher.onDidChange(notice);
    watcher.onDidCreate(notice);
    return vscode.Disposable.from(
      watcher,
      refresher,
      vscode.workspace.onDidChangeTextDocument(({ document }) => notice(document.uri)),
    );
  }

  readDirectory(uri: vscode.Uri): Thenable<[string, vscode.FileType][]> {
    return fs.readDirectory(fileOf(uri));
  }

  createDirectory(uri: vscode.Uri): Thenable<void> {
    return fs.createDirectory(fileOf(uri));
  }

  delete(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(`Delete ${nameOf(uri)} in the explorer.`);
  }

  rename(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(`Rename ${nameOf(uri)} in the explorer.`);
  }

  private graph(uri: vscode.Uri): SavedGraph {
    const graph =
      this.graphs.get(uri.toString()) ?? new SavedGraph(fileOf(uri), this.server, this.context.workspaceState);
    this.graphs.set(uri.toString(), graph);
    return graph;
  }
}

function reworded(error: unknown): never {
  throw new Error(sentence(messageOf(error)));
}
