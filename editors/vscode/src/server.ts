// The language server's process, which starts when it is first needed.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';
import { attempt, Failure } from './failure';
import type { Commands } from './protocol';
import { onSettingChange, SECTION, serverPreferences, settings } from './settings';
import { GRAPH_DOCUMENTS, isGraphDocument } from './uris';
import { messageOf, withoutLinks } from './wording';

export const runProgram = promisify(execFile);

type Feature = Parameters<lsp.LanguageClient['registerFeature']>[0];

/** Does not register the server's commands in VS Code, where DaCe's extension owns the names `sdfg.*`. */
class Client extends lsp.LanguageClient {
  override registerFeature(feature: Feature): void {
    const method = 'registrationType' in feature ? feature.registrationType.method : undefined;
    if (method !== lsp.ExecuteCommandRequest.method) super.registerFeature(feature);
  }
}

export class Server {
  private client?: Promise<Client>;
  private readonly log = vscode.window.createOutputChannel('SDFG', { log: true });
  private readonly started = new vscode.EventEmitter<void>();
  /** A new process knows nothing of what an earlier one was asked. */
  readonly onDidStart = this.started.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    const startFor = (document: vscode.TextDocument): void => {
      if (!this.client && isGraphDocument(document)) void attempt(() => this.running());
    };
    context.subscriptions.push(
      this.log,
      vscode.workspace.onDidOpenTextDocument(startFor),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.sendPreferences()),
      ...['target', 'inlayHints', 'lenses'].map(name => onSettingChange(name, () => this.sendPreferences())),
      onSettingChange('server.path', () => attempt(() => this.restart())),
    );
    vscode.workspace.textDocuments.forEach(startFor);
  }

  /** The path of an `sdfg` that runs on this machine. */
  async program(): Promise<string> {
    const configured = settings().get<string>('server.path');
    const path = configured || this.context.asAbsolutePath('server/sdfg');
    try {
      // A relative path would name a program in whichever folder is open.
      if (!isAbsolute(path)) throw new Error('the path is not absolute');
      await runProgram(path, ['--version']);
      return path;
    } catch (error) {
      const advice = configured
        ? 'Correct the setting sdfgt.server.path, or clear it to use the built-in server.'
        : 'Install the .vsix for this platform, or set sdfgt.server.path to an sdfg program.';
      throw new Failure(`The SDFG server ${path} does not start (${messageOf(error).trim()}). ${advice}`, {
        'Open Settings': () => vscode.commands.executeCommand('workbench.action.openSettings', 'sdfgt.server.path'),
      });
    }
  }

  async execute<C extends keyof Commands>(command: C, argument: Commands[C][0]): Promise<Commands[C][1]> {
    const client = await this.running();
    return client.sendRequest(lsp.ExecuteCommandRequest.method, { command, arguments: [argument] });
  }

  /** Shows the server's progress in a notification, with a button that cancels. */
  async executeWithProgress<C extends keyof Commands>(
    title: string,
    command: C,
    argument: Commands[C][0],
  ): Promise<Commands[C][1]> {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    return vscode.window.withProgress(options, async (progress, cancellation) => {
      const client = await this.running();
      const workDoneToken = randomUUID();
      const listening = client.onProgress(lsp.WorkDoneProgress.type, workDoneToken, ({ message }) => {
        progress.report({ message: message && withoutLinks(message) });
      });
      try {
        const params = { command, arguments: [argument], workDoneToken };
        return await client.sendRequest<Commands[C][1]>(lsp.ExecuteCommandRequest.method, params, cancellation);
      } catch (error) {
        throw cancellation.isCancellationRequested ? new vscode.CancellationError() : error;
      } finally {
        listening.dispose();
      }
    });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.running();
  }

  async stop(): Promise<void> {
    const stopping = this.ifStarted();
    this.client = undefined;
    await (await stopping)?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private running(): Promise<Client> {
    return (this.client ??= this.start());
  }

  private async ifStarted(): Promise<Client | undefined> {
    return this.client?.catch(() => undefined);
  }

  private async start(): Promise<Client> {
    const options = {
      documentSelector: GRAPH_DOCUMENTS,
      initializationOptions: serverPreferences,
      outputChannel: this.log,
    };
    const client = new Client(SECTION, 'SDFG', { command: await this.program(), args: ['lsp'] }, options);
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) this.started.fire();
    });
    await client.start();
    return client;
  }

  private async sendPreferences(): Promise<void> {
    const client = await this.ifStarted();
    await client?.sendNotification(lsp.DidChangeConfigurationNotification.type, {
      settings: { sdfg: serverPreferences() },
    });
  }
}
