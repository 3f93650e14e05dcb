import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { example, ODD_NAME, textIn } from './fixtures';
import type { Scenarios } from './session';

export const scenarios: Scenarios = {
  async 'a graph with errors is refused, and leads to them'({ ui }) {
    await ui.chooseInMenu('mistake.sdfg', 'Generate Kernels');
    await ui.pick('cpu');
    await ui.notification('because of 1 error').getByRole('button', { name: 'Show Errors' }).click();
    await ui.editor('mistake.sdfg.sdfgt').locator('.squiggly-error').first().waitFor();
    await ui.command('View: Toggle Panel Visibility');
  },

  async 'an output folder that cannot be written leads to another'(session) {
    const { ui } = session;
    await mkdir(session.path('elsewhere'));
    await ui.lens(await ui.open('steps.sdfgt'), 'Generate kernels').click();
    await ui.notification('steps.generated').getByRole('button', { name: 'Choose Folder' }).click();
    await ui.choosePath('Generate Into', session.path('elsewhere/'));
    await ui.editor('steps.cpp').waitFor();
    assert.ok(existsSync(session.path('elsewhere/steps.h')));
  },

  async 'an example is copied and converted'(session) {
    const { ui } = session;
    const [text, json] = [session.path('mine.sdfgt'), session.path('mine.sdfg')];
    await ui.command('SDFG: New Example');
    await ui.pick('stencil.sdfgt');
    await ui.choosePath('Save the Example', text);
    await ui.line(ui.editor('mine.sdfgt'), 'sdfg stencil').waitFor();
    assert.deepEqual(await readFile(text), example('stencil.sdfgt'));

    await ui.command('SDFG: Convert');
    await ui.pick('JSON for DaCe 1.x');
    await ui.choosePath('Convert mine.sdfgt', json);
    await ui.notification('Wrote mine.sdfg').waitFor();
    assert.match(await readFile(json, 'utf8'), /"dace_version": ?"1\./);
    assert.match(textIn(json), /sdfg stencil\(plate/);
  },

  async 'Run needs trust, and then runs a file of any name'({ ui }) {
    const editor = await ui.open(ODD_NAME);
    await ui.command('SDFG: Run');
    await ui.notification('Trust this workspace').getByRole('button', { name: 'Manage Trust' }).click();
    await ui.grantTrust();
    await ui.lens(editor, 'Run').click();
    await ui.page.locator('.xterm-rows').getByText('Ran steps').waitFor();
  },

  async 'a missing server says what to do, and comes back without a reload'({ ui, server }) {
    await ui.open('mistake.sdfg');
    await ui.errors(1);
    await server.configure({ 'sdfgt.server.path': '/no/such/sdfg' });
    await ui.notification(/no\/such\/sdfg.*Correct the setting/).waitFor();
    await ui.errors(0);
    await server.configure({});
    await ui.errors(1);
  },
};
