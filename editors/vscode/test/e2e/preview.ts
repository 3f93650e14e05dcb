import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import type { Scenarios } from './session';
import { eventually } from './workbench';

/** Whether an editor has a highlight on the line. Only its height on the screen tells which line a highlight is on. */
async function isHighlighted(editor: Locator, line: Locator): Promise<boolean> {
  const highlights = await editor.locator('.view-overlays .cdr[class*="TextEditorDecorationType"]').all();
  const tops = await Promise.all(
    highlights.map(async highlight => (await highlight.boundingBox({ timeout: 1000 }))?.y),
  );
  return tops.includes((await line.boundingBox())?.y ?? NaN);
}

export const scenarios: Scenarios = {
  async 'the preview follows edits, and links both ways'({ ui }) {
    const source = await ui.open('steps.sdfgt');
    await ui.command('SDFG: Preview Generated Code');
    const code = ui.editor('steps (preview).cpp');
    await code.getByText('steps.h', { exact: true }).waitFor();

    await ui.goTo(3, 27);
    await eventually(async () => assert.ok(await isHighlighted(code, ui.line(code, '42.5'))));
    assert.ok(!(await isHighlighted(code, ui.line(code, '17.5'))));

    await ui.type('9');
    await ui.line(code, '429.5').waitFor();
    await ui.type(' * * ');
    await code.getByText('Out of date. Line 3').waitFor();
    await ui.status('The preview is out of date').waitFor();
    await ui.line(code, '429.5').waitFor();
    await ui.press('Backspace', 'Backspace', 'Backspace', 'Backspace', 'Backspace');
    await code.getByText('Out of date').waitFor({ state: 'hidden' });

    await ui.line(code, '17.5').click();
    await eventually(async () => assert.ok(await isHighlighted(source, ui.line(source, '17.5'))));
    await ui.press('F12');
    await ui.status('Ln 2, Col 3').waitFor();

    await ui.goTo(3, 27);
    await ui.command('SDFG: Go to Generated Code');
    await code.and(ui.page.locator('.focused')).waitFor();
    await eventually(async () => assert.ok(await isHighlighted(source, ui.line(source, '429.5'))));
  },
};
