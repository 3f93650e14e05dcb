// A VS Code of its own in a scratch folder, with the packaged extension and a stand-in for DaCe's.

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { execFile, spawn } from 'node:child_process';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { fromEnvironment } from '../tools';

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'security.workspace.trust.banner': 'never',
  'security.workspace.trust.startupPrompt': 'never',
  'terminal.integrated.gpuAcceleration': 'off',
  'workbench.colorTheme': 'Dark Modern',
  'workbench.editor.enablePreview': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

export interface CodeServer {
  url: string;
  /** Replaces the machine's settings, which win over the user's. */
  configure(settings: object): Promise<void>;
  stop(): void;
}

async function packageNeighbour(scratch: string): Promise<string> {
  const [source, cwd] = [join(__dirname, 'neighbour'), join(scratch, 'neighbour')];
  await build({ entryPoints: [join(source, 'extension.ts')], format: 'cjs', outdir: cwd });
  await cp(join(source, 'package.json'), join(cwd, 'package.json'));
  await writeFile(join(cwd, '.vscodeignore'), '');
  const checks = { dependencies: false, allowMissingRepository: true, allowStarActivation: true, skipLicense: true };
  await createVSIX({ cwd, packagePath: `${cwd}.vsix`, ...checks });
  return `${cwd}.vsix`;
}

export async function startCodeServer(scratch: string): Promise<CodeServer> {
  const program = fromEnvironment('CODE_SERVER');
  const env = {
    ...process.env,
    // Its launcher takes the first `node`, and needs the one installed beside it.
    PATH: [dirname(program), process.env.PATH].join(delimiter),
    EXTENSIONS_GALLERY: '{}',
    SDFG_CACHE_DIR: join(scratch, 'cache'),
    XDG_CONFIG_HOME: join(scratch, 'config'),
    XDG_DATA_HOME: join(scratch, 'data'),
  };
  const folders = ['--extensions-dir', join(scratch, 'extensions'), '--user-data-dir', join(scratch, 'user')];
  const writeSettings = async (level: 'User' | 'Machine', settings: object): Promise<void> => {
    await mkdir(join(scratch, 'user', level), { recursive: true });
    await writeFile(join(scratch, 'user', level, 'settings.json'), JSON.stringify(settings));
  };
  const configure = (settings: object): Promise<void> => writeSettings('Machine', settings);
  await writeSettings('User', SETTINGS);
  await configure({});
  const extensions = [fromEnvironment('VSIX'), await packageNeighbour(scratch)];
  await promisify(execFile)(program, [...folders, ...extensions.flatMap(file => ['--install-extension', file])], {
    env,
  });

  const options = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check'];
  const child = spawn(program, [...folders, ...options], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const stop = (): void => {
    if (child.pid && child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
  };
  for await (const line of createInterface(child.stdout)) {
    const port = /listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(line)?.[1];
    if (!port) continue;
    child.stdout.resume();
    return { url: `http://localhost:${port}`, configure, stop };
  }
  throw new Error('code-server ended before it listened');
}
