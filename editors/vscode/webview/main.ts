// The graph view's page: what its buttons, keys and messages do.

import type { FromPage, PageState, ToPage } from '../src/graph/messages';
import { Canvas } from './canvas';
import { followPointer } from './pointer';
import { Search } from './search';

const ZOOM_STEP = 1.25;
const PAN_PIXELS = 80;

function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

const host = acquireVsCodeApi<PageState>();
const send = (message: FromPage): void => host.postMessage(message);
const canvas = new Canvas(byId('canvas'), byId('selected'));
const search = new Search(byId('search') as HTMLInputElement, byId('count'), send);
const problem = byId('problem');
let isResetting = false;

function choose(element: SVGElement | null | undefined, focus = false): void {
  const id = element?.dataset.id;
  canvas.select(id);
  if (id !== undefined) send({ type: 'showSource', id, focus });
}

function walkTo(element: SVGElement | null | undefined): void {
  if (!element) return;
  choose(element);
  canvas.selectAndShow(element.dataset.id);
}

function fold(toggle: SVGElement | null | undefined): void {
  const id = toggle?.dataset.toggle;
  if (id === undefined) return;
  canvas.anchor = id;
  send({ type: 'fold', id, collapse: toggle?.dataset.collapsed !== 'true' });
}

const zoomIn = (): void => canvas.move(view => view.zoom(ZOOM_STEP));
const zoomOut = (): void => canvas.move(view => view.zoom(1 / ZOOM_STEP));
const fit = (): void => canvas.move(view => view.fit());
const pan = (x: number, y: number) => (): void => canvas.move(view => view.pan(x * PAN_PIXELS, y * PAN_PIXELS));

const BUTTONS: Record<string, () => void> = {
  'zoom-in': zoomIn,
  'zoom-out': zoomOut,
  fit,
  reset() {
    isResetting = true;
    send({ type: 'resetFolding' });
  },
  save: () => send({ type: 'save' }),
};

const KEYS: Record<string, () => void> = {
  '+': zoomIn,
  '=': zoomIn,
  '-': zoomOut,
  '0': fit,
  ArrowLeft: pan(1, 0),
  ArrowRight: pan(-1, 0),
  ArrowUp: pan(0, 1),
  ArrowDown: pan(0, -1),
  n: () => walkTo(canvas.neighbour(1)),
  p: () => walkTo(canvas.neighbour(-1)),
  u: () => walkTo(canvas.selected?.parentElement?.closest<SVGElement>('.element')),
  ' ': () => fold(canvas.selected?.querySelector<SVGElement>(':scope > .toggle')),
  Enter: () => choose(canvas.selected, true),
  '/': () => search.focus(),
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener('click', action);

document.addEventListener('keydown', event => {
  const isModified = event.ctrlKey || event.metaKey || event.altKey;
  const isOnCanvas = event.target === canvas.area || event.target === document.body;
  if (event.key === 'Escape') {
    search.clear();
    canvas.area.focus();
  } else if (event.key === 'f' && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    search.focus();
  } else if (isOnCanvas && !isModified && event.key in KEYS) {
    event.preventDefault();
    KEYS[event.key]?.();
  }
});

followPointer(canvas, (target, isDouble) => {
  const toggle = target.closest<SVGElement>('.toggle');
  if (toggle) fold(toggle);
  else choose(target.closest<SVGElement>('.element'), isDouble);
});

window.addEventListener('message', ({ data: message }: MessageEvent<ToPage>) => {
  canvas.area.classList.toggle('busy', message.type === 'busy');
  if (message.type === 'busy') return;
  problem.hidden = message.type !== 'problem';
  if (message.type === 'problem') {
    problem.textContent = message.message;
    return;
  }
  if (message.picture) canvas.show(message.picture);
  if (isResetting) canvas.reset();
  isResetting = false;
  if (message.select !== undefined) canvas.selectAndShow(message.select ?? undefined);
  canvas.mark(message.matches);
  search.update(message);
});

host.setState({ source: decodeURIComponent(document.body.dataset.source ?? '') });
send({ type: 'ready' });
