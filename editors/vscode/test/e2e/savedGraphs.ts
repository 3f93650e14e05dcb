import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { AVERAGE, averageWith, textIn } from './fixtures';
import type { Scenarios } from './session';
import { eventually, type Workbench } from './workbench';

/** Types after the first weight of the moving average. */
async function extendWeight(ui: Workbench, name: string, digits: string): Promise<void> {
  await ui.focus(name);
  await ui.goTo(8, 19);
  await ui.type(digits);
  await ui.tab(name).and(ui.page.locator('.dirty')).waitFor();
}

async function save(ui: Workbench, name: string): Promise<void> {
  await ui.press('Control+s');
  await ui.tab(name).and(ui.page.locator(':not(.dirty)')).waitFor();
}

export const scenarios: Scenarios = {
  async 'a .sdfgz opens as text, and saving writes back'(session) {
    const { ui } = session;
    const [file, name] = [session.path('average.sdfgz'), 'average.sdfgz.sdfgt'];
    const editor = await ui.open('average.sdfgz', name);
    await ui.tab('average.sdfgz').waitFor({ state: 'detached' });

    await extendWeight(ui, name, '5 * * ');
    await editor.locator('.squiggly-error').first().waitFor();
    await ui.press('Control+s');
    await ui.notification('Nothing was saved').waitFor();
    assert.deepEqual(await readFile(file), AVERAGE);

    await ui.press('Backspace', 'Backspace', 'Backspace', 'Backspace', 'Backspace');
    await save(ui, name);
    assert.match(gunzipSync(await readFile(file)).toString(), /"type": ?"SDFG"/);
    assert.match(textIn(file), /0\.95 \* smooth/);

    await extendWeight(ui, name, '7');
    await save(ui, name);
    assert.match(textIn(file), /0\.975 \* smooth/);
  },

  async "text follows its file, and is never saved over another program's change"(session) {
    const { ui } = session;
    const [file, name] = [session.path('contested.sdfgz'), 'contested.sdfgz.sdfgt'];
    const editor = await ui.open('contested.sdfgz', name);
    await eventually(async () => {
      // The folder is watched only some time after the editor opens.
      await writeFile(file, averageWith('0.2'));
      await ui.line(editor, '0.2 * signal').waitFor({ timeout: 3000 });
    });

    await extendWeight(ui, name, '5');
    await writeFile(file, averageWith('0.3'));
    // This reads the new file without loading it into the editor.
    await ui.command('File: Compare Active File with Saved');
    await ui.line(ui.page.locator('.monaco-diff-editor'), '0.3 * signal').waitFor();
    await ui.focus(name);
    await ui.press('Control+s');
    await ui.notification('has changed since').waitFor();
    assert.deepEqual(await readFile(file), averageWith('0.3'));

    await ui.command('File: Revert File');
    await ui.line(editor, '0.3 * signal').waitFor();
    await extendWeight(ui, name, '5');
    await save(ui, name);
    assert.match(textIn(file), /0\.95 \* smooth.*0\.3 \* signal/);
  },

  async 'unsaved text survives a reload, and is saved only into the file that it came from'(session) {
    const { ui } = session;
    const [kept, changed] = ['restored.sdfgz.sdfgt', 'contested.sdfgz.sdfgt'];
    for (const name of [kept, changed]) {
      await ui.open(name.replace('.sdfgt', ''), name);
      await extendWeight(ui, name, '1');
    }
    await writeFile(session.path('contested.sdfgz'), averageWith('0.4'));
    await ui.reload();

    await ui.line(ui.editor(changed), '0.91').click();
    await ui.press('Control+s');
    await ui.notification('has changed since').getByRole('button', { name: 'Save As' }).click();
    await ui.choosePath('Save As', session.path('rescued.sdfgt'));
    await eventually(async () => assert.match(await readFile(session.path('rescued.sdfgt'), 'utf8'), /0\.91/));
    assert.deepEqual(await readFile(session.path('contested.sdfgz')), averageWith('0.4'));

    await ui.tab('rescued.sdfgt').waitFor();
    await ui.focus(kept);
    await save(ui, kept);
    assert.match(textIn(session.path('restored.sdfgz')), /0\.91 \* smooth/);
  },

  async 'a file too large for extensions opens from the explorer'({ ui }) {
    await ui.chooseInMenu('huge.sdfg', 'Open as Text');
    await ui.line(ui.editor('huge.sdfg.sdfgt'), 'sdfg heat').waitFor();
  },

  async 'a damaged file says what is wrong with it'({ ui }) {
    await ui.clickInExplorer('damaged.sdfgz');
    await ui.notification(/There is no text.*gzip/).waitFor();
  },
};
