// What the graph view's page and the extension tell each other.

export interface Drawing {
  type: 'drawing';
  /** Left out if the page has it already. */
  picture?: { svg: string; width: number; height: number };
  /** What to select and bring into view. Left out to keep the selection. */
  select?: string | null;
  /** What was searched for, and the ids that match. */
  search: string;
  matches: string[];
}

export type ToPage = Drawing | { type: 'busy' } | { type: 'problem'; message: string };

export type FromPage =
  | { type: 'ready' }
  | { type: 'showSource'; id: string; focus: boolean }
  | { type: 'fold'; id: string; collapse: boolean }
  | { type: 'resetFolding' }
  | { type: 'search'; text: string }
  | { type: 'reveal'; id: string }
  | { type: 'save' };

/** What VS Code keeps of a page while the window reloads. */
export interface PageState {
  source: string;
}
