import { clearScreenDown, cursorTo, moveCursor } from "node:readline";
import wrapAnsi from "wrap-ansi";
import type { DraftNews } from "../../channels/api/drafts.ts";
import { render } from "./replies.ts";

/** The prompt, the line of progress, and some of what is being typed. */
const ROWS_BELOW = 6;

/** The answers that are being written. */
export class Drafts {
  readonly #texts = new Map<string, string>();

  /** Gives the rows that show them all. A row that has scrolled away could not be erased, so only the last that fit. */
  take({ id, text }: DraftNews): string[] {
    if (text) this.#texts.set(id, text);
    else this.#texts.delete(id);
    if (this.#texts.size === 0) return [];
    const { columns, rows } = process.stdout;
    const rendered = [...this.#texts.values()].map(render).join("\n\n");
    const wrapped = wrapAnsi(rendered.replaceAll("\t", "  "), columns || 80, { hard: true, trim: false });
    return wrapped.split("\n").slice(-Math.max((rows || 24) - ROWS_BELOW, 1));
  }

  clear(): string[] {
    this.#texts.clear();
    return [];
  }
}

/** Goes up by so many rows, and clears the screen from there. */
export function erase(rows: number): void {
  moveCursor(process.stdout, 0, -rows);
  cursorTo(process.stdout, 0);
  clearScreenDown(process.stdout);
}
