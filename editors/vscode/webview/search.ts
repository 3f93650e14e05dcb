// The search box, which steps through the matches that the server finds.

import type { Drawing, FromPage } from '../src/graph/messages';

/** The server stops counting here. */
const MOST_MATCHES = 200;

export class Search {
  private found = { search: '', matches: [] as string[] };
  private index = -1;
  /** Enter was pressed before the matches came. */
  private isWaiting = false;

  constructor(
    private readonly input: HTMLInputElement,
    private readonly count: HTMLElement,
    private readonly send: (message: FromPage) => void,
  ) {
    input.addEventListener('input', () => send({ type: 'search', text: input.value }));
    input.addEventListener('keydown', ({ key, shiftKey }) => {
      if (key === 'Enter') this.step(shiftKey ? -1 : 1);
    });
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  clear(): void {
    this.input.value = '';
    this.send({ type: 'search', text: '' });
  }

  update({ search, matches }: Drawing): void {
    if (search !== this.found.search || this.index >= matches.length) this.index = -1;
    this.found = { search, matches };
    this.showCount();
    if (this.isWaiting) this.step(1);
  }

  private step(step: 1 | -1): void {
    const { search, matches } = this.found;
    this.isWaiting = search !== this.input.value;
    if (this.isWaiting || matches.length === 0) return;
    this.index = (Math.max(this.index + step, -1) + matches.length) % matches.length;
    this.showCount();
    this.send({ type: 'reveal', id: matches[this.index] ?? '' });
  }

  private showCount(): void {
    const { length } = this.found.matches;
    const total = `${length}${length >= MOST_MATCHES ? '+' : ''}`;
    const text = this.index >= 0 ? `${this.index + 1} of ${total}` : `${total} ${length === 1 ? 'match' : 'matches'}`;
    this.count.textContent = this.found.search ? text : '';
  }
}
