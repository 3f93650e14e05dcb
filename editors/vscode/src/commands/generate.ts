import * as vscode from 'vscode';
import { LSPErrorCodes, ResponseError } from 'vscode-languageclient';
import { documentFor, openDocument, show, toRange } from '../editors';
import { Failure } from '../failure';
import { refusedFor } from '../protocol';
import type { Server } from '../server';
import { folderOf, nameOf, sameUri } from '../uris';
import { sentence, withoutLinks } from '../wording';
import { pickTarget } from './target';

export async function pickAndGenerate(server: Server, graph: vscode.Uri): Promise<void> {
  const target = await pickTarget(`Generate Kernels for ${nameOf(graph)}`);
  if (target) await generate(server, graph, target === 'default' ? undefined : target);
}

export async function generate(server: Server, graph: vscode.Uri, target?: string, folder?: vscode.Uri): Promise<void> {
  // Text that is open may have unsaved edits. Otherwise the server reads the file itself, which spares printing it.
  const source = openDocument(documentFor(graph))?.uri ?? graph;
  const intoOtherFolder = async (): Promise<void> => {
    const [other] =
      (await vscode.window.showOpenDialog({ title: 'Generate Into', canSelectFiles: false, canSelectFolders: true })) ??
      [];
    if (other) await generate(server, graph, target, other);
  };
  if (source.scheme === 'untitled' && !folder) return intoOtherFolder();

  const request = { uri: source.toString(), target, outputDir: folder?.toString() };
  const { files } = await server
    .executeWithProgress(`Generating kernels for ${nameOf(graph)}`, 'sdfg.generate', request)
    .catch((error: unknown) => {
      if (!(error instanceof ResponseError) || error.code !== LSPErrorCodes.RequestFailed) throw error;
      const [first] = refusedFor(error);
      if (!first) {
        const advice = 'Make the output folder writable, or choose another.';
        throw new Failure(`${sentence(error.message)} ${advice}`, { 'Choose Folder': intoOtherFolder });
      }
      // The places are those of the graph as the server read it, unless sdfg.toml is what is wrong.
      const isInText = openDocument(source) && !error.message.includes(' in sdfg.toml:');
      throw new Failure(`${sentence(error.message)} Correct that, or choose another target, and generate again.`, {
        'Show Errors': async () => {
          await vscode.commands.executeCommand('workbench.actions.view.problems');
          await show(documentFor(graph), isInText ? { selection: toRange(first.range) } : {});
        },
      });
    });
  await openSources(files.map(file => vscode.Uri.parse(file)));
}

/** Opens the header and the kernel, and leaves what only builds, calls or emulates them closed. */
async function openSources(files: vscode.Uri[]): Promise<void> {
  const kernels = files.filter(file => /(?<!\.(launch|emulation))\.(cpp|cu|hip|cl)$/.test(file.path));
  const [kernel] = kernels;
  if (!kernel) return;
  const folder = folderOf(kernel);
  const headers = files.filter(file => file.path.endsWith('.h') && sameUri(folderOf(file), folder));
  for (const [index, file] of [...headers, ...kernels].entries()) {
    await show(file, { viewColumn: index === 0 ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active });
  }
  const message = `Generated ${files.length} files in ${vscode.workspace.asRelativePath(folder)}.`;
  void vscode.window.showInformationMessage(withoutLinks(message));
}
