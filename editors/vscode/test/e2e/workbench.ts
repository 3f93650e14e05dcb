// What a user does in the window, and what they see there.

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { FrameLocator, Locator, Page } from 'playwright-core';

/** Only a failing test waits this long. */
export const PATIENCE_MS = 60_000;

/** Repeats a check until it passes, or fails with its last error. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await setTimeout(100);
  }
}

export class Workbench {
  constructor(readonly page: Page) {
    page.on('dialog', dialog => void dialog.dismiss());
  }

  get quickInput(): Locator {
    return this.page.locator('.quick-input-widget');
  }

  get webview(): FrameLocator {
    return this.page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.insertText(text);
  }

  /** By keyboard: the list reuses its rows, so a click can land on another entry. */
  private async accept(label: string, prefix: string, timeout?: number): Promise<void> {
    await this.quickInput.locator('input').fill(prefix + label, { timeout });
    await this.quickInput.locator('.focused .label-name').getByText(label, { exact: true }).waitFor({ timeout });
    await this.press('Enter');
  }

  async pick(label: string): Promise<void> {
    await this.quickInput.locator('.label-name').getByText(label, { exact: true }).first().waitFor();
    await this.accept(label, '');
  }

  /** Opens the palette anew until it has the command, as extensions arrive after the window does. */
  async command(title: string): Promise<void> {
    await eventually(async () => {
      if (await this.quickInput.isVisible()) await this.press('Escape');
      await this.press('F1');
      await this.accept(title, '>', 3000);
    });
  }

  /** By keyboard: a menu ignores the mouse for a moment after it opens. */
  async chooseInMenu(file: string, label: string): Promise<void> {
    await this.clickInExplorer(file, 'right');
    await this.page.getByRole('menuitem', { name: label }).hover();
    await this.press('Enter');
  }

  /** Answers a dialog that asks for a file or a folder. */
  async choosePath(title: string, path: string): Promise<void> {
    await this.quickInput.getByText(title).waitFor();
    await this.quickInput.locator('.monaco-list-row').first().waitFor();
    await this.quickInput.locator('input').fill(path);
    await eventually(async () => {
      if (await this.quickInput.isVisible()) await this.press('Enter');
      await this.quickInput.waitFor({ state: 'hidden', timeout: 2000 });
    });
  }

  /** By its place, which stays, while a refresh gives its row to another file. */
  async clickInExplorer(name: string, button: 'left' | 'right' = 'left'): Promise<void> {
    const row = this.page.locator('.explorer-folders-view').getByRole('treeitem', { name, exact: true });
    const box = await eventually(async () => {
      const found = await row.boundingBox();
      assert.ok(found);
      assert.deepEqual(await row.boundingBox(), found);
      return found;
    });
    await this.page.mouse.click(box.x + box.width / 2, box.y + box.height / 2, { button });
  }

  async open(name: string, shownAs = name): Promise<Locator> {
    await this.clickInExplorer(name);
    const editor = this.editor(shownAs);
    await editor.locator('.view-line').first().waitFor();
    await this.focus(shownAs);
    return editor;
  }

  async focus(name: string): Promise<void> {
    await this.tab(name).click();
    await this.editor(name).and(this.page.locator('.focused')).waitFor();
  }

  editor(name: string): Locator {
    const encoded = encodeURIComponent(name).replace(/['()]/g, sign => `%${sign.charCodeAt(0).toString(16)}`);
    return this.page.locator(`.editor-instance .monaco-editor[data-uri*="/${encoded}"]`);
  }

  tab(name: string): Locator {
    return this.page.locator('.tabs-container .tab').filter({ has: this.page.getByText(name, { exact: true }) });
  }

  line(editor: Locator, text: string): Locator {
    return editor.locator('.view-line').filter({ hasText: text }).first();
  }

  /** A lens that is not a link is one from VS Code's cache, and does nothing. */
  lens(editor: Locator, title: string): Locator {
    return editor.locator('.codelens-decoration a').filter({ hasText: title });
  }

  async goTo(line: number, column: number): Promise<void> {
    await eventually(async () => {
      await this.press('Control+g');
      await this.quickInput.locator('input').fill(`:${line}:${column}`, { timeout: 3000 });
      await this.quickInput.getByText(`line ${line}`).waitFor({ timeout: 3000 });
    });
    await this.press('Enter');
    await this.status(`Ln ${line}, Col ${column}`).waitFor();
  }

  status(text: string | RegExp): Locator {
    return this.page.locator('.statusbar-item').filter({ hasText: text });
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator('.notification-list-item').filter({ hasText: text }).first();
  }

  async errors(count: number): Promise<void> {
    const label = count === 0 ? 'No Problems' : `Errors: ${count}`;
    await this.page.locator(`[id="status.problems"][aria-label^="${label}"]`).waitFor();
  }

  /** In the editor that manages trust, which a click beside it closes. */
  async grantTrust(): Promise<void> {
    await this.page
      .getByRole('button', { name: /^Trust/ })
      .first()
      .click();
    await this.status('Restricted Mode').waitFor({ state: 'detached' });
    await this.page.locator('.monaco-modal-editor-block').click({ position: { x: 5, y: 200 } });
  }

  /** VS Code asks before it unloads edits that have no backup yet. A user would stay, and try again. */
  async reload(): Promise<void> {
    await this.page.evaluate('window.isOld = true');
    await eventually(async () => {
      if (!(await this.page.evaluate<boolean>('window.isOld'))) return;
      await this.command('Developer: Reload Window');
      await this.page.waitForFunction('!window.isOld', undefined, { timeout: 5000 });
    });
    await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
  }

  /** Leaves the window as a test expects it, whatever the last one did. */
  async tidy(): Promise<void> {
    await this.press('Escape');
    const tabs = this.page.locator('.tabs-container .tab');
    for (let left = await tabs.count(); left > 0; left = await tabs.count()) {
      const unsaved = this.page.locator('.tabs-container .tab.dirty');
      if ((await unsaved.count()) === 0) {
        await this.command('View: Close All Editor Groups');
        await tabs.first().waitFor({ state: 'detached' });
      } else {
        await unsaved.first().click();
        await this.command('View: Revert and Close Editor');
        await tabs.nth(left - 1).waitFor({ state: 'detached' });
      }
    }
    if ((await this.page.locator('.notification-toast').count()) > 0)
      await this.command('Notifications: Clear All Notifications');
  }
}
