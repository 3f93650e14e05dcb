// One JSON file that is edited as text, and the guard against saving over someone else's change.

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import * as vscode from 'vscode';
import { openDocument } from '../editors';
import type { Server } from '../server';
import { nameOf, textOf } from '../uris';

/** A digest of the file, and of any unsaved edits to its JSON. */
type Version = string;

/**
 * The server only refuses a save if the file changed since it last gave out text. That is not enough: VS Code also reads
 * text that never reaches the editor, and restores unsaved edits under a new server. So the version that the editor's
 * text came from is kept here, in storage that outlasts the window.
 */
export class SavedGraph {
  /** Text that VS Code has read, and may put into the editor. */
  private offered?: { text: string; version: Version };
  /** What the server would merge a save into. */
  private known?: Version;
  private written?: Version;

  constructor(
    private readonly file: vscode.Uri,
    private readonly server: Server,
    private readonly storage: vscode.Memento,
  ) {}

  async read(): Promise<string> {
    const version = await this.version();
    const text = await this.fetchText(version);
    this.offered = { text, version };
    this.noticeEditor();
    return text;
  }

  async write(text: string): Promise<void> {
    const base = this.storage.get<Version>(this.key);
    await this.requireVersion(base);
    if (this.known !== base) {
      await this.fetchText(base);
      await this.requireVersion(base);
    }
    await this.server.execute('sdfg.save', { uri: this.file.toString(), text });
    this.offered = undefined;
    this.known = this.written = await this.version();
    await this.storage.update(this.key, this.written);
  }

  /** Call this when the editor's text may have been replaced. */
  noticeEditor(): void {
    if (!this.offered) return;
    const document = openDocument(textOf(this.file));
    if (document?.isDirty !== false || document.getText() !== this.offered.text) return;
    void this.storage.update(this.key, this.offered.version);
    this.offered = this.written = undefined;
  }

  noticeNewServer(): void {
    this.known = undefined;
  }

  /** Whether the file is what the last save from the text made it. */
  async isAsWritten(): Promise<boolean> {
    return this.written !== undefined && this.written === (await this.version().catch(() => undefined));
  }

  private get key(): string {
    return `base of ${this.file.toString()}`;
  }

  private async fetchText(version?: Version): Promise<string> {
    const options = { location: vscode.ProgressLocation.Window, title: 'Reading the graph' };
    const { text } = await vscode.window.withProgress(options, () =>
      this.server.execute('sdfg.text', { uri: this.file.toString() }),
    );
    this.known = version;
    return text;
  }

  private async requireVersion(base?: Version): Promise<void> {
    if (base !== undefined && base === (await this.version().catch(() => undefined))) return;
    throw new Error(
      `${nameOf(this.file)} has changed since this text was made of it, so nothing was saved. ` +
        'Keep your edits under another name with Save As, or drop them with Revert File.',
    );
  }

  private async version(): Promise<Version> {
    const hash = createHash('sha256');
    await pipeline(createReadStream(this.file.fsPath), hash, { end: false });
    const json = openDocument(this.file);
    return hash.update(json?.isDirty ? json.getText() : '').digest('hex');
  }
}
