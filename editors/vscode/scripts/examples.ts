import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Example } from '../src/commands/newExample';

/** The rows of the tables in the folder's README. */
export async function listExamples(folder: string): Promise<Example[]> {
  const readme = await readFile(join(folder, 'README.md'), 'utf8');
  const rows = readme.replaceAll('`', '').matchAll(/^\| (\S+\.sdfg[tz]?) \| (.+?) \| (.+?) \|$/gm);
  return [...rows].map(([, file = '', computes = '', shows = '']) => ({ file, computes, shows }));
}
