import * as vscode from 'vscode';
import { findAccesses } from './commands/accesses';
import { convert } from './commands/convert';
import { generate, pickAndGenerate } from './commands/generate';
import { newExample } from './commands/newExample';
import { run, stopRunning } from './commands/run';
import { selectTarget, showTarget } from './commands/target';
import { attempt, Failure } from './failure';
import { GraphViews } from './graph/views';
import { sourceOfPreview } from './preview/preview';
import { Previews } from './preview/previews';
import { Server } from './server';
import { configuredTarget } from './settings';
import { TextFileSystem } from './text/fileSystem';
import { openAsText, redirectToText } from './text/open';
import { isGraphDocument, isSavedGraph } from './uris';

/** A menu passes a URI, a lens `{uri}`, and the palette nothing. */
type Argument = vscode.Uri | { uri?: string } | undefined;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const previews = new Previews(context, server);
  const graphViews = new GraphViews(context, server);
  new TextFileSystem(context, server);
  redirectToText(context);

  const activeGraph = (): vscode.Uri | undefined => graphViews.activeSource ?? graphInActiveTab();
  const graphOf = (argument: Argument): vscode.Uri | undefined =>
    argument instanceof vscode.Uri ? argument : argument?.uri ? vscode.Uri.parse(argument.uri) : activeGraph();
  const required = (argument: Argument): vscode.Uri => {
    const graph = graphOf(argument);
    if (graph) return graph;
    throw new Failure('Open a .sdfgt, .sdfg or .sdfgz file first.', {
      'New Example': () => newExample(context.extensionUri),
    });
  };
  const isFromLens = (argument: Argument): boolean => argument !== undefined && 'uri' in argument;

  const commands: Record<string, (argument: Argument) => Promise<unknown>> = {
    openAsText: argument => openAsText(graphOf(argument)),
    showGraph: argument => graphViews.open(required(argument)),
    preview: argument => previews.open(required(argument)),
    goToGenerated: argument => previews.goToGenerated(required(argument)),
    findReads: () => findAccesses(server, 'reads'),
    findWrites: () => findAccesses(server, 'writes'),
    generate: argument =>
      isFromLens(argument)
        ? generate(server, required(argument), configuredTarget())
        : pickAndGenerate(server, required(argument)),
    run: argument => run(server, required(argument)),
    convert: argument => convert(server, required(argument)),
    newExample: () => newExample(context.extensionUri),
    selectTarget,
    restart: () => server.restart(),
  };
  for (const [name, command] of Object.entries(commands)) {
    context.subscriptions.push(
      vscode.commands.registerCommand(`sdfgt.${name}`, (argument: Argument) => attempt(() => command(argument))),
    );
  }
  showTarget(context, () => activeGraph() !== undefined);
}

export async function deactivate(): Promise<void> {
  stopRunning();
  await running?.stop();
}

/** Also finds a file that DaCe's viewer shows, or that is too large for VS Code to hand to extensions. */
function graphInActiveTab(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document && isGraphDocument(document)) return document.uri;
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (!(input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom)) return undefined;
  return isSavedGraph(input.uri) ? input.uri : sourceOfPreview(input.uri);
}
