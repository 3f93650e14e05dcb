import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { listExamples } from '../../scripts/examples';
import { EXAMPLES } from '../tools';

test('New Example offers every example', async () => {
  const files = readdirSync(EXAMPLES, { recursive: true, encoding: 'utf8' }).filter(file => /\.sdfg[tz]?$/.test(file));
  assert.deepEqual((await listExamples(EXAMPLES)).map(({ file }) => file).sort(), files.sort());
});
