// Drives the installed .vsix in one window. A failed test leaves a screenshot in $SCREENSHOTS, if that is set.

import { join } from 'node:path';
import { test } from 'node:test';
import * as commands from './commands';
import * as editing from './editing';
import { FILES } from './fixtures';
import * as graphView from './graphView';
import * as preview from './preview';
import * as savedGraphs from './savedGraphs';
import { Session } from './session';

/** The workspace is untrusted until one of the last trusts it. */
const SCENARIOS = [editing, savedGraphs, preview, graphView, commands].flatMap(({ scenarios }) =>
  Object.entries(scenarios),
);

test('the extension in VS Code', async suite => {
  const session = await Session.start();
  suite.after(() => session.close());
  await session.openWorkspace(FILES);
  for (const [name, scenario] of SCENARIOS) {
    await suite.test(name, async () => {
      await session.ui.tidy();
      await scenario(session).catch(async (error: unknown) => {
        const folder = process.env.SCREENSHOTS;
        if (folder) await session.ui.page.screenshot({ path: join(folder, `${name.replace(/\W+/g, '-')}.png`) });
        throw error;
      });
    });
  }
});
