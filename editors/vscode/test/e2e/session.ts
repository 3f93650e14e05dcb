// A browser on a workspace of the given files.

import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { fromEnvironment } from '../tools';
import { type CodeServer, startCodeServer } from './codeServer';
import { PATIENCE_MS, Workbench } from './workbench';

export class Session {
  private constructor(
    private readonly scratch: string,
    private readonly browser: Browser,
    readonly server: CodeServer,
    readonly ui: Workbench,
  ) {}

  static async start(): Promise<Session> {
    const scratch = await mkdtemp(join(tmpdir(), 'sdfg-e2e-'));
    const browser = await chromium.launch({ executablePath: fromEnvironment('CHROMIUM'), args: ['--disable-gpu'] });
    try {
      const page = await browser.newPage({ viewport: { width: 1500, height: 900 } });
      page.setDefaultTimeout(PATIENCE_MS);
      return new Session(scratch, browser, await startCodeServer(scratch), new Workbench(page));
    } catch (error) {
      await browser.close();
      throw error;
    }
  }

  path(name = ''): string {
    return join(this.scratch, 'kernels', name);
  }

  /** The workspace starts untrusted. */
  async openWorkspace(files: Record<string, string | Buffer>): Promise<void> {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(join(this.path(name), '..'), { recursive: true });
      await writeFile(this.path(name), content);
    }
    await this.ui.page.goto(`${this.server.url}/?folder=${encodeURIComponent(this.path())}`);
    await this.ui.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
  }

  async close(): Promise<void> {
    this.server.stop();
    await this.browser.close();
    await rm(this.scratch, { recursive: true, maxRetries: 5 });
  }
}

export type Scenarios = Record<string, (session: Session) => Promise<void>>;
