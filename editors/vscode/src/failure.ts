import * as vscode from 'vscode';
import { messageOf, sentence } from './wording';

/** The title of a button, and what it does. */
export type Remedies = Record<string, () => unknown>;

/** An error with buttons that lead out of it. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly remedies: Remedies = {},
  ) {
    super(message);
  }
}

/** Runs what the user asked for, and tells them if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) void report(error);
  }
}

export async function report(error: unknown): Promise<void> {
  const remedies = error instanceof Failure ? error.remedies : {};
  const chosen = await vscode.window.showErrorMessage(sentence(messageOf(error)), ...Object.keys(remedies));
  if (chosen) await attempt(() => remedies[chosen]?.());
}
