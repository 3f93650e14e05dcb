import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import type { Scenarios } from './session';

export const scenarios: Scenarios = {
  async 'a storage mistake is typed, seen, hovered and fixed, and kernels are generated'(session) {
    const { ui } = session;
    const editor = await ui.open('scale.sdfgt');
    await ui.goTo(2, 28);
    await ui.page.keyboard.type(' @CPU_Heap ');
    await ui.errors(2);
    await editor.locator('.squiggly-error').first().waitFor();

    await ui.goTo(4, 31);
    await ui.command('Show or Focus Hover');
    const hover = ui.page.locator('.monaco-hover:visible');
    await hover.getByText('cannot write `tmp`').waitFor();
    await hover.getByText('float32[N]').first().waitFor();

    await ui.press('Escape', 'Control+.');
    await ui.page.locator('.action-widget').getByText('Store `tmp` in GPU_Global').hover({ force: true });
    await ui.page.locator('.action-widget').getByText('Store `tmp` in GPU_Global').click();
    await ui.line(editor, 'tmp: float32[N] @GPU_Global').waitFor();
    await ui.errors(0);

    await ui.command('SDFG: Generate Kernels');
    await ui.pick('cpu');
    await ui.tab('scale.h').waitFor();
    await ui.editor('scale.cpp').waitFor();
    assert.match(await readFile(session.path('scale.generated/scale.cpp'), 'utf8'), /__program_scale/);
  },

  async 'a name is completed, its writes are found, and it is renamed'({ ui }) {
    const editor = await ui.open('names.sdfgt');
    await ui.goTo(4, 1);
    await ui.page.keyboard.type('plate[2] = pl');
    await ui.page.locator('.suggest-widget.visible').getByText('float64[4]').waitFor();
    await ui.press('Tab');
    await ui.page.keyboard.type('[0]');
    await ui.line(editor, 'plate[2] = plate[0]').waitFor();
    await ui.errors(0);

    await ui.goTo(1, 12);
    await ui.command('SDFG: Find Writes');
    await ui.page.locator('.peekview-title').getByText('Locations (3)').waitFor();
    await ui.press('Escape');

    await ui.goTo(1, 12);
    await ui.press('F2');
    await ui.page.locator('.rename-input:focus').fill('field');
    await ui.press('Enter');
    await ui.line(editor, 'field[2] = field[0]').waitFor();
    await ui.line(editor, '(row = field)').waitFor();
  },

  async 'the target in the status bar reaches the server'({ ui }) {
    await ui.open('wired.sdfgt');
    await ui.status('Target: default').click();
    await ui.pick('intel');
    await ui.errors(1);
    await ui.status('Target: intel').click();
    await ui.pick('default');
    await ui.errors(0);
  },

  async 'hints and lenses follow their settings'({ ui, server }) {
    const editor = await ui.open('steps.sdfgt');
    const shown = [ui.line(editor, 'CPU_Multicore'), editor.getByText('Generate kernels')];
    for (const part of shown) await part.waitFor();
    await server.configure({ 'sdfgt.inlayHints.schedule': false, 'sdfgt.lenses.commands': false });
    for (const part of shown) await part.waitFor({ state: 'hidden' });
    await server.configure({});
    for (const part of shown) await part.waitFor();
  },

  async "JSON in another extension's language has diagnostics"({ ui }) {
    await ui.open('mistake.sdfg');
    await ui.errors(1);
  },

  async "DaCe's commands and viewer stay its own"({ ui }) {
    await ui.command('Neighbour: Greet');
    await ui.notification('The neighbour greets').waitFor();
    await ui.clickInExplorer('claimed.sdfgz');
    await ui.webview.getByText("The neighbour's viewer").waitFor();
    await ui.command('View: Reopen Editor With...');
    await ui.pick('SDFG Text');
    await ui.line(ui.editor('claimed.sdfgz.sdfgt'), 'sdfg moving_average').waitFor();
    await ui.tab('claimed.sdfgz').waitFor({ state: 'detached' });
  },
};
