import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import type { Locator } from 'playwright-core';
import type { Scenarios } from './session';
import { eventually, type Workbench } from './workbench';

async function showGraph(ui: Workbench): Promise<Locator> {
  await ui.open('steps.sdfgt');
  await ui.command('SDFG: Show Graph');
  await tasklet(ui, '42.5').waitFor();
  return ui.webview.locator('#canvas > svg');
}

function tasklet(ui: Workbench, code: string): Locator {
  return ui.webview.locator('.element.tasklet').filter({ hasText: code });
}

const selected = (ui: Workbench): Locator => ui.webview.locator('.selected');

export const scenarios: Scenarios = {
  async 'the graph view and the text select each other, and the view follows edits'({ ui }) {
    const svg = await showGraph(ui);
    await tasklet(ui, '17.5').click();
    await ui.editor('steps.sdfgt').locator('.selected-text').first().waitFor();
    await ui.press('Enter');
    await ui.editor('steps.sdfgt').and(ui.page.locator('.focused')).waitFor();
    await ui.status(/Ln 2, Col \d+ \(\d+ selected\)/).waitFor();
    await ui.goTo(3, 27);
    await tasklet(ui, '42.5').and(selected(ui)).waitFor();

    await ui.webview.getByRole('button', { name: 'Zoom in' }).click();
    const before = await tasklet(ui, '42.5').boundingBox();
    await ui.focus('steps.sdfgt');
    await ui.press('Backspace', '3');
    const after = await tasklet(ui, '43.5').boundingBox();
    assert.ok(before && after && Math.hypot(after.x - before.x, after.y - before.y, after.height - before.height) < 1);

    await ui.goTo(3, 34);
    await ui.type('0, ');
    await svg.locator('.element.error').first().waitFor();
  },

  async 'the graph view folds, searches, pans, and takes keys'({ ui }) {
    const svg = await showGraph(ui);
    await svg.locator('.element.map > .toggle').click();
    await tasklet(ui, '42.5').waitFor({ state: 'detached' });

    await ui.press('/');
    await ui.page.keyboard.type('42.5');
    await ui.webview.getByText('1 match').waitFor();
    await ui.press('Enter');
    await tasklet(ui, '42.5').and(selected(ui)).waitFor();

    await ui.press('Escape', 'u');
    await svg.locator('.element.map.selected').waitFor();
    await ui.press('Space');
    await tasklet(ui, '42.5').waitFor({ state: 'detached' });

    const from = await svg.locator('.element.map').boundingBox();
    assert.ok(from);
    await ui.page.mouse.move(from.x, from.y);
    await ui.page.mouse.down();
    await ui.page.mouse.move(from.x + 40, from.y + 30, { steps: 3 });
    await ui.page.mouse.up();
    await eventually(async () => {
      const to = await svg.locator('.element.map').boundingBox();
      assert.ok(to && Math.hypot(to.x - from.x - 40, to.y - from.y - 30) < 1);
    });
  },

  async 'the graph view survives a reload, follows the theme, and saves its picture'(session) {
    const { ui, server } = session;
    const background = (await showGraph(ui)).locator('.background');
    const dark = await background.getAttribute('fill');
    await ui.reload();
    await tasklet(ui, '42.5').waitFor();
    await server.configure({ 'workbench.colorTheme': 'Light Modern' });
    await eventually(async () => assert.notEqual(await background.getAttribute('fill'), dark));
    await ui.webview.getByRole('button', { name: 'Save SVG' }).click();
    await ui.choosePath('Save the Picture', session.path('picture.svg'));
    await eventually(async () => assert.match(await readFile(session.path('picture.svg'), 'utf8'), /<svg[^]*42\.5/));
    await server.configure({});
  },
};
