// The server's SVG on the page, with its selection.

import type { Drawing } from '../src/graph/messages';
import { Viewport } from './viewport';

export class Canvas {
  private readonly viewport = new Viewport();
  private svg?: SVGSVGElement;
  private elements = new Map<string, SVGElement>();
  private selectedId?: string;
  /** Until the user moves the view, it adapts to the window. */
  private isMoved = false;
  /** The element that should stay where it is when the next picture comes. */
  anchor?: string;

  constructor(
    readonly area: HTMLElement,
    private readonly caption: HTMLElement,
  ) {
    new ResizeObserver(() => this.adapt()).observe(area);
  }

  get selected(): SVGElement | undefined {
    return this.selectedId === undefined ? undefined : this.elements.get(this.selectedId);
  }

  show({ svg, width, height }: NonNullable<Drawing['picture']>): void {
    const anchor = this.anchor ?? this.selectedId;
    const before = this.boxOf(anchor);
    const isFirst = !this.svg;
    const root = new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement;
    if (!(root instanceof SVGSVGElement)) throw new Error('The server sent a picture that is not SVG.');
    this.svg = root;
    this.area.replaceChildren(root);
    this.area.style.background = root.querySelector('.background')?.getAttribute('fill') ?? '';
    this.elements = new Map(
      [...root.querySelectorAll<SVGElement>('.element')].map(element => [element.dataset.id ?? '', element]),
    );
    this.viewport.replacePicture({ width, height });
    if (isFirst) this.adapt();
    else this.apply();

    const after = this.boxOf(anchor);
    if (before && after) this.move(view => view.pan(before.x - after.x, before.y - after.y));
    this.anchor = undefined;
    this.select(this.selectedId);
  }

  move(change: (viewport: Viewport) => void): void {
    change(this.viewport);
    this.isMoved = true;
    this.apply();
  }

  reset(): void {
    this.isMoved = false;
    this.select(undefined);
    this.adapt();
  }

  select(id: string | undefined): void {
    this.selected?.classList.remove('selected');
    this.selectedId = id;
    this.selected?.classList.add('selected');
    const title = this.selected?.querySelector(':scope > title')?.textContent ?? '';
    this.caption.textContent = title.split('\n').filter(Boolean).join(' · ');
  }

  selectAndShow(id: string | undefined): void {
    this.select(id);
    const box = this.boxOf(id);
    if (!box) return;
    const { x, y } = this.viewport;
    this.viewport.bringIntoView(box);
    this.isMoved ||= x !== this.viewport.x || y !== this.viewport.y;
    this.apply();
  }

  mark(matches: string[]): void {
    const matching = new Set(matches);
    this.elements.forEach((element, id) => element.classList.toggle('match', matching.has(id)));
  }

  /** The element `step` places after the selected one, in the order of drawing. */
  neighbour(step: 1 | -1): SVGElement | undefined {
    const all = [...this.elements.values()];
    return this.selected ? all.at((all.indexOf(this.selected) + step) % all.length) : all[0];
  }

  /** In the coordinates of the area. */
  private boxOf(id: string | undefined): DOMRect | undefined {
    const box = id === undefined ? undefined : this.elements.get(id)?.getBoundingClientRect();
    const origin = this.area.getBoundingClientRect();
    return box && new DOMRect(box.x - origin.x, box.y - origin.y, box.width, box.height);
  }

  private adapt(): void {
    const { width, height } = this.area.getBoundingClientRect();
    // A tab in the background has no size.
    if (width === 0 || height === 0) return;
    this.viewport.window = { width, height };
    if (!this.isMoved) this.viewport.start();
    this.apply();
  }

  private apply(): void {
    this.svg?.setAttribute('viewBox', this.viewport.viewBox);
  }
}
