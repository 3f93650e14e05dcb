/** Runs a job after a pause, never twice at once, and once more if it was asked for meanwhile. */
export class Refresher {
  private timer?: NodeJS.Timeout;
  private running = false;
  private again = false;

  /** The job must not fail. */
  constructor(private readonly job: () => Promise<void>) {}

  request(pauseMs = 0): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.run(), pauseMs);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.again = false;
  }

  private async run(): Promise<void> {
    this.again = true;
    if (this.running) return;
    this.running = true;
    while (this.again) {
      this.again = false;
      await this.job();
    }
    this.running = false;
  }
}

export const TYPING_PAUSE_MS = 250;
