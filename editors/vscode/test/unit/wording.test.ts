import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sentence } from '../../src/wording';

test("the server's lines become one sentence", () => {
  assert.equal(sentence('nothing was saved:\na:1: x\na:2: y'), 'Nothing was saved: a:1: x; a:2: y.');
  assert.equal(sentence('heat.sdfg has changed.'), 'heat.sdfg has changed.');
});

test('a name never becomes a link, and code keeps its brackets', () => {
  assert.equal(sentence('No `[x](command:quit)` in f[0](1)'), 'No `[x] (command:quit)` in f[0](1).');
});
