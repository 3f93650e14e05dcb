// Which part of the picture is seen, and how large.

const MARGIN = 12;
const MOST_SCALE = 4;
/** Labels can still be read at this scale. */
const LEGIBLE_SCALE = 0.8;

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** A point `p` of the picture is at `p * scale + (x, y)` in the window. */
export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  picture: Size = { width: 1, height: 1 };
  window: Size = { width: 1, height: 1 };

  fit(): void {
    this.centre(this.fittingScale());
  }

  /** The picture's top, in its whole width if it can be read that way. */
  start(): void {
    this.centre(Math.min(1, Math.max(this.scaleThatFits('width'), LEGIBLE_SCALE)));
    this.y = MARGIN;
  }

  /** A layout grows to both sides of its middle, so that stays in place. */
  replacePicture(picture: Size): void {
    this.x += ((this.picture.width - picture.width) * this.scale) / 2;
    this.picture = picture;
  }

  pan(dx: number, dy: number): void {
    this.x += dx;
    this.y += dy;
  }

  /** Keeps the point of the window `about` still. */
  zoom(factor: number, about: Point = { x: this.window.width / 2, y: this.window.height / 2 }): void {
    const least = Math.min(this.fittingScale() / 2, this.scale);
    const scale = Math.min(MOST_SCALE, Math.max(least, this.scale * factor));
    this.x = about.x - ((about.x - this.x) * scale) / this.scale;
    this.y = about.y - ((about.y - this.y) * scale) / this.scale;
    this.scale = scale;
  }

  /** Centres a box of the window, unless it is in view. One that is too large shows its start, where its label is. */
  bringIntoView(box: Point & Size): void {
    const along = (start: number, length: number, room: number): { isSeen: boolean; shift: number } =>
      length + 2 * MARGIN > room
        ? { isSeen: start >= 0 && start < room / 2, shift: MARGIN - start }
        : { isSeen: start >= 0 && start + length <= room, shift: (room - length) / 2 - start };
    const [x, y] = [along(box.x, box.width, this.window.width), along(box.y, box.height, this.window.height)];
    if (x.isSeen && y.isSeen) return;
    const fitsAcross = this.x >= 0 && this.x + this.picture.width * this.scale <= this.window.width;
    this.pan(fitsAcross ? 0 : x.shift, y.shift);
  }

  get viewBox(): string {
    return [-this.x, -this.y, this.window.width, this.window.height].map(length => length / this.scale).join(' ');
  }

  private fittingScale(): number {
    return Math.min(this.scaleThatFits('width'), this.scaleThatFits('height'), 1.5);
  }

  private scaleThatFits(side: keyof Size): number {
    return Math.max(1, this.window[side] - 2 * MARGIN) / this.picture[side];
  }

  private centre(scale: number): void {
    this.scale = scale;
    this.x = (this.window.width - this.picture.width * scale) / 2;
    this.y = (this.window.height - this.picture.height * scale) / 2;
  }
}
