import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import wrapAnsi from "wrap-ansi";
import { harmless, styled } from "../../core/terminal/output.ts";
import { Screen } from "../bot/commands/chat/screen.ts";
import type { Stage } from "./day.ts";
import { narration } from "./narration.ts";
import { HEDDLE, type Message, VISITOR, wordsOf, YOU, YOUR_DM } from "./slack/slack.ts";

const MAX_WIDTH = 100;

/** Shows the narration, and is the visitor's DM with Heddle in the simulated Slack. */
export class Terminal {
  readonly #screen?: Screen;
  readonly #input: { close(): void };
  #begin = () => {};
  /** What is typed during the day waits for its end, so that no answer cuts into the story. */
  #sending = new Promise<void>((resolve) => (this.#begin = resolve));

  constructor(
    private readonly stage: Stage,
    stop: () => void,
  ) {
    const hear = (text: string) => {
      if (!stage.slack.onMessage) this.say(narration.notYet);
      this.#sending = this.#sending
        .then(() => this.#send(text.trim()))
        .catch((error: Error) => this.say(harmless(`That was not sent. ${error.message}`)));
    };
    if (process.stdin.isTTY && process.stdout.isTTY) this.#screen = new Screen(hear);
    void this.#screen?.closed.then(stop);
    this.#input = this.#screen ?? createInterface(process.stdin).on("line", hear);
  }

  say = (text: string): void => (this.#screen ? this.#screen.say(text) : console.log(`${text}\n`));

  during<Result>(doing: string, work: Promise<Result>): Promise<Result> {
    this.#screen?.showProgress(doing);
    return work.finally(() => this.#screen?.showProgress());
  }

  listen(): void {
    this.stage.slack.onMessage = (message) => {
      if (message.channel === YOUR_DM && message.user === HEDDLE) this.say(show(message));
    };
    this.#begin();
  }

  close(): void {
    this.#input.close();
    this.say(narration.stopping);
  }

  async #send(text: string): Promise<void> {
    const { heddle, slack } = this.stage;
    if (text === "/link") return this.say(narration.signIn(await heddle.signInLink(VISITOR)));
    const button = slack.buttonFor(text);
    if (button) return slack.press(YOU, button);
    if (text) await slack.say(YOU, text, { channel: YOUR_DM });
  }
}

function show(message: Message): string {
  const text = `${styled("bold", "Heddle:")} ${harmless(wordsOf(message))}`;
  const labels = message.buttons?.map((button) => harmless(button.text.text)).join(", ");
  const wrapped = wrapAnsi(text, Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH));
  return labels ? `${wrapped}\n${styled("gray", `Type a button's name to press it: ${labels}`)}` : wrapped;
}

/** The link is printed too, so it is no fault if there is no browser. */
export function openBrowser(url: string): void {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  const opener = process.platform === "darwin" ? "open" : (DISPLAY || WAYLAND_DISPLAY) && "xdg-open";
  if (!opener) return;
  spawn(opener, [url], { detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}
