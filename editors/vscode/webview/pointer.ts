// Dragging, scrolling and clicking on the canvas.

import type { Canvas } from './canvas';

/** A press that moves fewer pixels is a click. */
const DRAG_PIXELS = 4;

export function followPointer(canvas: Canvas, onClick: (target: Element, isDouble: boolean) => void): void {
  const { area } = canvas;
  let last: PointerEvent | undefined;
  let isDrag = false;

  area.addEventListener('pointerdown', event => {
    if (event.button !== 2) last = event;
    isDrag = false;
  });
  area.addEventListener('pointermove', event => {
    if (!last || event.buttons === 0) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!isDrag && Math.hypot(dx, dy) < DRAG_PIXELS) return;
    isDrag = true;
    last = event;
    area.setPointerCapture(event.pointerId);
    canvas.move(view => view.pan(dx, dy));
  });
  area.addEventListener('pointerup', () => (last = undefined));
  area.addEventListener('click', ({ target, detail }) => {
    if (!isDrag && target instanceof Element) onClick(target, detail === 2);
  });
  area.addEventListener(
    'wheel',
    event => {
      event.preventDefault();
      const { x, y } = area.getBoundingClientRect();
      // A pinch on a touchpad arrives as the wheel with Control.
      if (event.ctrlKey || event.metaKey) {
        canvas.move(view => view.zoom(2 ** (-event.deltaY / 300), { x: event.clientX - x, y: event.clientY - y }));
      } else if (event.shiftKey) {
        canvas.move(view => view.pan(-event.deltaX - event.deltaY, 0));
      } else {
        canvas.move(view => view.pan(-event.deltaX, -event.deltaY));
      }
    },
    { passive: false },
  );
}
