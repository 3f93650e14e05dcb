import * as vscode from 'vscode';
import { savedFile, show } from '../editors';
import { Failure } from '../failure';
import { runProgram, type Server } from '../server';
import { folderOf, nameOf, stemOf } from '../uris';
import { messageOf, sentence, withoutLinks } from '../wording';

/** The description is the file's extension, which tells `sdfg convert` what to write. */
const FORMATS = [
  { label: 'Text', description: '.sdfgt', flags: [] },
  { label: 'JSON', description: '.sdfg', flags: [] },
  { label: 'Compressed JSON', description: '.sdfgz', flags: [] },
  { label: 'JSON for DaCe 1.x', description: '.sdfg', flags: ['--dace', '1'] },
  { label: 'JSON for DaCe 2.0', description: '.sdfg', flags: ['--dace', '2'] },
];

export async function convert(server: Server, graph: vscode.Uri): Promise<void> {
  const input = await savedFile(graph);
  const title = `Convert ${nameOf(input)}`;
  const format = await vscode.window.showQuickPick(FORMATS, { title, placeHolder: 'Format' });
  if (!format) return;
  const defaultUri = vscode.Uri.joinPath(folderOf(input), stemOf(input) + format.description);
  const output = await vscode.window.showSaveDialog({ title, defaultUri });
  if (!output) return;

  const program = await server.program();
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  const warnings = await vscode.window.withProgress(options, async (_, cancellation) => {
    const running = runProgram(program, ['convert', input.fsPath, '-o', output.fsPath, ...format.flags], {
      maxBuffer: Infinity,
    });
    cancellation.onCancellationRequested(() => running.child.kill());
    try {
      return (await running).stderr;
    } catch (error) {
      if (cancellation.isCancellationRequested) throw new vscode.CancellationError();
      const report = (error as { stderr?: string }).stderr || messageOf(error);
      throw new Failure(`Nothing was converted: ${firstLine(report)}`, { 'Show Details': () => showReport(report) });
    }
  });
  if (output.path.endsWith('.sdfgt')) await show(output);
  const done = withoutLinks(`Wrote ${vscode.workspace.asRelativePath(output)}.`);
  if (!warnings) void vscode.window.showInformationMessage(done);
  else if (await vscode.window.showWarningMessage(`${done} ${sentence(firstLine(warnings))}`, 'Show Details'))
    await showReport(warnings);
}

function firstLine(report: string): string {
  return report.trim().split('\n', 1).join();
}

async function showReport(content: string): Promise<void> {
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content, language: 'plaintext' }));
}
