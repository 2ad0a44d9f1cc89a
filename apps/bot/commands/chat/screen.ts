import { createInterface } from "node:readline";
import stringWidth from "string-width";
import { harmless, styled } from "../../../../core/terminal/output.ts";
import { oneLine } from "../../../../core/text.ts";
import { erase } from "./drafts.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
/** Has the terminal mark what is pasted, so that its line ends send nothing. */
const [MARK_PASTES, UNMARK_PASTES] = ["\x1b[?2004h", "\x1b[?2004l"];

/** A prompt that stays at the bottom, under drafts and progress, while replies are printed above it. */
export class Screen {
  readonly #input = createInterface({ input: process.stdin, output: process.stdout, historySize: 200 });
  readonly closed: Promise<void>;
  #typed: string[] = [];
  #isPasting = false;
  #isClosed = false;
  #drafts: string[] = [];
  #progress?: { text: string; since: number };

  constructor(onMessage: (text: string) => void) {
    const timer = setInterval(() => this.#progress && this.#draw(), FRAME_MS);
    process.stdout.write(MARK_PASTES);
    process.stdin.on("keypress", (_: string, key?: { name?: string }) => {
      if (key?.name?.startsWith("paste-")) this.#isPasting = key.name === "paste-start";
    });
    this.#input.on("line", (line) => {
      const goesOn = this.#isPasting || line.endsWith("\\");
      this.#keep(line);
      this.#typed.push(goesOn && !this.#isPasting ? line.slice(0, -1) : line);
      const text = goesOn ? "" : this.#typed.splice(0).join("\n").trimEnd();
      if (text) process.stdout.write("\n");
      this.#draw();
      if (text) onMessage(text);
    });
    this.#input.on("SIGINT", () => {
      if (!this.#input.line && this.#typed.length === 0) return this.close();
      this.#typed = [];
      for (const name of ["e", "u"]) this.#input.write(null, { ctrl: true, name });
      this.#draw();
    });
    this.closed = new Promise((resolve) => {
      this.#input.once("close", () => {
        clearInterval(timer);
        erase(this.#input.getCursorPos().rows);
        this.#isClosed = true;
        process.stdout.write(UNMARK_PASTES);
        resolve();
      });
    });
    this.#draw();
  }

  close = (): void => this.#input.close();

  /** Takes text that is already harmless. */
  say(text: string): void {
    if (this.#isClosed) return console.log(text);
    const { rows } = this.#input.getCursorPos();
    erase(rows);
    // Readline goes up by the prompt's rows before it draws.
    process.stdout.write(`${text}\n\n${"\n".repeat(rows)}`);
    this.#draw();
  }

  /** Takes rows that are already harmless, and no wider than the screen. */
  showDrafts(rows: string[]): void {
    this.#drafts = rows.length > 0 ? [...rows, ""] : [];
    this.#draw();
  }

  /** Its first line has the spinner. */
  showProgress(text?: string): void {
    this.#progress = text === undefined ? undefined : { text, since: this.#progress?.since ?? Date.now() };
    this.#draw();
  }

  #mark = () => styled("bold", this.#typed.length > 0 ? "… " : "› ");

  /** Writes an entered line again without what stood over it. */
  #keep(line: string): void {
    const above = this.#drafts.length + this.#progressRows().length;
    if (above === 0) return;
    erase(above + Math.ceil((2 + stringWidth(line)) / process.stdout.columns));
    process.stdout.write(`${this.#mark()}${harmless(line)}\n`);
  }

  #progressRows(): string[] {
    if (!this.#progress) return [];
    const elapsedMs = Date.now() - this.#progress.since;
    const frame = FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length];
    const lines = harmless(`${frame} ${Math.floor(elapsedMs / 1000)} s  ${this.#progress.text}`).split(/\n+/);
    return lines.map((line) => styled("gray", oneLine(line, Math.max(process.stdout.columns - 2, 10))));
  }

  #draw(): void {
    if (this.#isClosed) return;
    const above = [...this.#drafts, ...this.#progressRows()];
    this.#input.setPrompt(above.map((row) => `${row}\n`).join("") + this.#mark());
    this.#input.prompt(true);
  }
}
