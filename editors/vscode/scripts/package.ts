// Makes the .vsix for one platform, with a server inside.

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { chmod, cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { listExamples } from './examples';

const USAGE = 'usage: npm run package -- SDFG_BINARY [--target linux-x64] [--out FILE.vsix]';
const EXTENSION = resolve(__dirname, '..');
const REPOSITORY = resolve(EXTENSION, '../..');

/** Returns the files that went into the bundles. */
async function bundle(stage: string): Promise<string[]> {
  const common = { absWorkingDir: EXTENSION, bundle: true, minify: true, outdir: join(stage, 'dist') };
  await build({ ...common, entryPoints: { graph: 'webview/main.ts', style: 'webview/style.css' }, target: 'es2022' });
  const { metafile } = await build({
    ...common,
    entryPoints: ['src/extension.ts'],
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

async function licencesOf(bundled: string[]): Promise<string> {
  const packages = new Set(bundled.flatMap(file => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...packages].sort().map(async folder => {
    const licence = (await readdir(join(EXTENSION, folder))).find(name => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} has no licence file`);
    return `== ${folder.replace(/^.*node_modules\//, '')}\n\n${await readFile(join(EXTENSION, folder, licence), 'utf8')}`;
  });
  return (await Promise.all(notices)).join('\n\n');
}

async function copyExamples(stage: string): Promise<void> {
  const examples = await listExamples(join(REPOSITORY, 'examples'));
  for (const { file } of examples) await cp(join(REPOSITORY, 'examples', file), join(stage, 'examples', file));
  await writeFile(join(stage, 'examples/index.json'), JSON.stringify(examples));
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { target: { type: 'string' }, out: { type: 'string' } },
  });
  const [binary] = positionals;
  if (!binary || positionals.length > 1) throw new Error(USAGE);
  const target = values.target ?? `${process.platform}-${process.arch}`;
  const packagePath = resolve(values.out ?? `sdfg-${target}.vsix`);

  const stage = await mkdtemp(join(tmpdir(), 'sdfg-vsix-'));
  try {
    const server = join(stage, 'server', target.startsWith('win32') ? 'sdfg.exe' : 'sdfg');
    await cp(binary, server, { dereference: true });
    await chmod(server, 0o755);
    for (const name of ['package.json', 'README.md', 'language']) {
      await cp(join(EXTENSION, name), join(stage, name), { recursive: true });
    }
    for (const name of ['LICENSE-MIT', 'LICENSE-APACHE']) await cp(join(REPOSITORY, name), join(stage, name));
    await writeFile(join(stage, 'ThirdPartyNotices.txt'), await licencesOf(await bundle(stage)));
    await writeFile(join(stage, '.vscodeignore'), '');
    await copyExamples(stage);
    const checks = { dependencies: false, allowMissingRepository: true, skipLicense: true };
    await createVSIX({ cwd: stage, packagePath, target, ...checks });
  } finally {
    await rm(stage, { recursive: true });
  }
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
