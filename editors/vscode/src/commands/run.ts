// `sdfg run` in a terminal. Not a task, in whose arguments VS Code would expand a `${...}` of a file's name.

import { type ChildProcess, spawn } from 'node:child_process';
import * as vscode from 'vscode';
import { savedFile } from '../editors';
import { Failure } from '../failure';
import type { Server } from '../server';
import { configuredTarget, settings } from '../settings';
import { folderOf, nameOf } from '../uris';

const CONTROL_C = '\x03';

let last: { terminal: vscode.Terminal; pty: ProgramOutput } | undefined;

/** A kernel would otherwise outlive the window. */
export function stopRunning(): void {
  last?.pty.close();
}

export async function run(server: Server, graph: vscode.Uri): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    throw new Failure('Run compiles and runs the code in the graph. Trust this workspace to allow that.', {
      'Manage Trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
    });
  }
  const file = await savedFile(graph);
  const target = configuredTarget();
  const more = settings(file).get<string[]>('run.arguments', []);
  const args = ['run', `./${nameOf(file)}`, ...(target ? ['--target', target] : []), ...more];
  const pty = new ProgramOutput(await server.program(), args, folderOf(file).fsPath);
  last?.terminal.dispose();
  last = {
    terminal: vscode.window.createTerminal({ name: 'SDFG Run', pty, iconPath: new vscode.ThemeIcon('play') }),
    pty,
  };
  last.terminal.show(true);
}

/** Stays open when the program ends. */
class ProgramOutput implements vscode.Pseudoterminal {
  private child?: ChildProcess;
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;

  constructor(
    private readonly program: string,
    private readonly args: string[],
    private readonly cwd: string,
  ) {}

  open(): void {
    const write = (text: string): void => this.written.fire(text.replace(/\r?\n/g, '\r\n'));
    write(`sdfg ${this.args.join(' ')}\n\n`);
    // In a process group of its own, so that the compiler and the kernel can be stopped with it.
    const child = spawn(this.program, this.args, { cwd: this.cwd, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    this.child = child;
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', write);
    child.on('error', error => write(`${error.message}\n`));
    child.on('exit', () => (this.child = undefined));
    child.on('close', status =>
      write(`\n${status === 0 ? 'Finished.' : status === null ? 'Stopped.' : `Failed with status ${status}.`}\n`),
    );
  }

  handleInput(data: string): void {
    if (data === CONTROL_C) this.close();
  }

  close(): void {
    if (this.child?.pid) process.kill(-this.child.pid);
  }
}
