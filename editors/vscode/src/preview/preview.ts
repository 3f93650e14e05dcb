// The generated code of one graph, kept up to date.

import * as vscode from 'vscode';
import { loadDocument } from '../editors';
import { type GeneratedFile, refusedFor } from '../protocol';
import { Refresher } from '../refresher';
import type { Server } from '../server';
import { configuredTarget } from '../settings';
import { stemOf } from '../uris';
import { messageOf, sentence } from '../wording';

export const PREVIEW_SCHEME = 'sdfg-preview';

export function sourceOfPreview(uri: vscode.Uri): vscode.Uri | undefined {
  return uri.scheme === PREVIEW_SCHEME ? vscode.Uri.parse(uri.query) : undefined;
}

export class Preview {
  /** Of the last version that could be generated. The kernel comes first. */
  files: GeneratedFile[] = [];
  /** Why there is no code for the graph as it is now. */
  problem?: string;
  isLoaded = false;
  private generatedFrom?: { document: vscode.TextDocument; version: number };
  private readonly updated = new vscode.EventEmitter<void>();
  readonly onDidUpdate = this.updated.event;
  readonly refresher = new Refresher(() => this.generate());

  constructor(
    readonly source: vscode.Uri,
    private readonly server: Server,
  ) {}

  /** The kernel's URI does not hold its name, so that it stays when the graph is renamed. */
  uriOf(file?: GeneratedFile): vscode.Uri {
    const name = file === this.files[0] ? undefined : file?.name;
    const path = `/${name ?? `${stemOf(this.source)} (preview).cpp`}`;
    return vscode.Uri.from({ scheme: PREVIEW_SCHEME, path, query: this.source.toString(), fragment: name });
  }

  fileAt(uri: vscode.Uri): GeneratedFile | undefined {
    return uri.fragment ? this.files.find(file => file.name === uri.fragment) : this.files[0];
  }

  /** Whether the links still point at the right places of the graph. */
  get isCurrent(): boolean {
    const { document, version } = this.generatedFrom ?? {};
    return document?.isClosed === false && document.version === version;
  }

  async loaded(): Promise<void> {
    if (this.isLoaded) return;
    await new Promise<void>(resolve => {
      const listening = this.onDidUpdate(() => {
        listening.dispose();
        resolve();
      });
    });
  }

  private async generate(): Promise<void> {
    try {
      const document = await loadDocument(this.source);
      const { version } = document;
      const request = { uri: this.source.toString(), target: configuredTarget() };
      const options = { location: vscode.ProgressLocation.Window, title: 'Generating the preview' };
      ({ files: this.files } = await vscode.window.withProgress(options, () =>
        this.server.execute('sdfg.preview', request),
      ));
      this.generatedFrom = { document, version };
      this.problem = undefined;
    } catch (error) {
      const [first] = refusedFor(error);
      const finding =
        first &&
        `Line ${first.range.start.line + 1}: ${typeof first.message === 'string' ? first.message : first.message.value}`;
      this.problem = sentence(finding?.split('\n')[0] ?? messageOf(error));
    }
    this.isLoaded = true;
    this.updated.fire();
  }
}
