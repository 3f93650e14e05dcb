import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import snippets from '../../language/snippets.json';
import { fromEnvironment } from '../tools';

const folder = mkdtempSync(join(tmpdir(), 'sdfg-snippets-'));
after(() => rmSync(folder, { recursive: true }));

/** As VS Code inserts it, when nothing is typed over the placeholders. */
function expanded(body: string): string {
  const values = new Map<string, string>();
  const innermost = /\$\{(\d+):([^${}]*)\}/g;
  let text = body;
  for (let before = ''; text !== before;) {
    before = text;
    text = text.replace(innermost, (_, number: string, value: string) => {
      values.set(number, value);
      return value;
    });
    text = text.replace(/\$(\d+)/g, (mirror, number: string) => values.get(number) ?? mirror);
  }
  return text.replaceAll('\t', '  ');
}

for (const [name, { prefix, body }] of Object.entries(snippets)) {
  test(`the snippet "${name}" has no error or warning`, () => {
    const text = expanded(body.join('\n'));
    const file = join(folder, `${prefix}.sdfgt`);
    const around = `sdfg around(A: float64[N], B: float64[N], C: float64[M, N]) {\n${text}\n}\n`;
    writeFileSync(file, text.startsWith('sdfg ') ? text : around);
    const { stdout } = spawnSync(fromEnvironment('SDFG'), ['check', file, '--format', 'json'], { encoding: 'utf8' });
    const findings = JSON.parse(stdout) as { severity: string }[];
    assert.deepEqual(
      findings.filter(({ severity }) => severity !== 'hint'),
      [],
      `${text}\n${stdout}`,
    );
  });
}
