import { resolve } from 'node:path';

export const EXTENSION = resolve(__dirname, '..');
export const EXAMPLES = resolve(EXTENSION, '../../examples');

export function fromEnvironment(name: 'SDFG' | 'VSIX' | 'CODE_SERVER' | 'CHROMIUM'): string {
  const path = process.env[name];
  if (!path) throw new Error(`${name} is not set; see "Building and testing" in docs/vscode.md`);
  return resolve(path);
}
