import { clearScreenDown, createInterface, cursorTo, moveCursor } from "node:readline";
import stringWidth from "string-width";
import { harmless, styled } from "../../../../core/terminal/output.ts";
import { oneLine } from "../../../../core/text.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
/** Has the terminal mark what is pasted, so that its line ends send nothing. */
const [MARK_PASTES, UNMARK_PASTES] = ["\x1b[?2004h", "\x1b[?2004l"];

/** A prompt that stays at the bottom, under a line of progress, while replies are printed above it. */
export class Screen {
  readonly #input = createInterface({ input: process.stdin, output: process.stdout, historySize: 200 });
  readonly closed: Promise<void>;
  #draft: string[] = [];
  #isPasting = false;
  #isClosed = false;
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
      this.#draft.push(goesOn && !this.#isPasting ? line.slice(0, -1) : line);
      const text = goesOn ? "" : this.#draft.splice(0).join("\n").trimEnd();
      if (text) process.stdout.write("\n");
      this.#draw();
      if (text) onMessage(text);
    });
    this.#input.on("SIGINT", () => {
      if (!this.#input.line && this.#draft.length === 0) return this.close();
      this.#draft = [];
      for (const name of ["e", "u"]) this.#input.write(null, { ctrl: true, name });
      this.#draw();
    });
    this.closed = new Promise((resolve) => {
      this.#input.once("close", () => {
        clearInterval(timer);
        this.#erase(this.#input.getCursorPos().rows);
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
    this.#erase(rows);
    // Readline goes up by the prompt's rows before it draws.
    process.stdout.write(`${text}\n\n${"\n".repeat(rows)}`);
    this.#draw();
  }

  showProgress(text?: string): void {
    this.#progress = text === undefined ? undefined : { text, since: this.#progress?.since ?? Date.now() };
    this.#draw();
  }

  #mark = () => styled("bold", this.#draft.length > 0 ? "… " : "› ");

  /** Writes an entered line again without the progress that stood over it. */
  #keep(line: string): void {
    if (!this.#progress) return;
    this.#erase(1 + Math.ceil((2 + stringWidth(line)) / process.stdout.columns));
    process.stdout.write(`${this.#mark()}${harmless(line)}\n`);
  }

  #erase(rows: number): void {
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
  }

  #draw(): void {
    if (this.#isClosed) return;
    const elapsedMs = Date.now() - (this.#progress?.since ?? 0);
    const frame = FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length];
    const line = this.#progress && harmless(`${frame} ${Math.floor(elapsedMs / 1000)} s  ${this.#progress.text}`);
    const above = line ? `${styled("gray", oneLine(line, Math.max(process.stdout.columns - 2, 10)))}\n` : "";
    this.#input.setPrompt(above + this.#mark());
    this.#input.prompt(true);
  }
}
