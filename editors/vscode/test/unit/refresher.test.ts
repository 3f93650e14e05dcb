import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { Refresher } from '../../src/refresher';

test('requests during a job give one more job, after it', async ({ mock }) => {
  mock.timers.enable({ apis: ['setTimeout'] });
  const finishers: (() => void)[] = [];
  const refresher = new Refresher(() => new Promise(resolve => finishers.push(resolve)));
  for (let request = 0; request < 3; request++) {
    refresher.request(10);
    mock.timers.tick(10);
  }
  for (const started of [1, 2, 2]) {
    assert.equal(finishers.length, started);
    finishers.at(-1)?.();
    await setImmediate();
  }
});
