import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Viewport } from '../../webview/viewport';

function viewportOf(width: number, height: number): Viewport {
  return Object.assign(new Viewport(), { picture: { width, height }, window: { width: 800, height: 600 } });
}

test('a tall picture starts legible at its top, and fits on request', () => {
  const view = viewportOf(400, 50_000);
  view.start();
  assert.ok(view.scale > 0.5 && view.y >= 0);
  view.fit();
  assert.ok(view.y >= 0 && view.y + 50_000 * view.scale <= 600);
});

test('zooming keeps the point under the pointer still, at the limit too', () => {
  const view = viewportOf(400, 400);
  view.pan(30, 70);
  for (const factor of [2, 1000, 0.00001]) {
    view.zoom(factor, { x: 130, y: 270 });
    assert.deepEqual([(130 - view.x) / view.scale, (270 - view.y) / view.scale].map(Math.round), [100, 200]);
  }
});

test('only a box that is out of view moves the picture', () => {
  const view = viewportOf(400, 5000);
  view.bringIntoView({ x: 10, y: 501, width: 100, height: 50 });
  assert.deepEqual([view.x, view.y], [0, 0]);
  view.bringIntoView({ x: 10, y: 2000, width: 100, height: 50 });
  assert.deepEqual([view.x, view.y], [0, 275 - 2000]);
});
