import assert from 'node:assert/strict';
import { test } from 'node:test';
import { linksFrom, linkTo } from '../../src/preview/links';
import type { Link } from '../../src/protocol';

function link(startLine: number, endLine: number, from: number, to: number): Link {
  return { startLine, endLine, range: { start: { line: 1, character: from }, end: { line: 1, character: to } } };
}

const map = link(10, 20, 0, 40);
const statement = link(12, 14, 15, 38);
const remainder = link(17, 18, 15, 38);
const links = [remainder, map, statement];

test('a place leads to every piece of its innermost statement, in order', () => {
  assert.deepEqual(linksFrom(links, { line: 1, character: 20 }), [statement, remainder]);
  assert.deepEqual(linksFrom(links, { line: 1, character: 3 }), [map]);
  assert.deepEqual(linksFrom(links, { line: 2, character: 20 }), []);
});

test('a line leads to its smallest link, whose end is excluded', () => {
  assert.equal(linkTo(links, 13), statement);
  assert.equal(linkTo(links, 14), map);
  assert.equal(linkTo(links, 20), undefined);
});
