import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import wrapAnsi from "wrap-ansi";
import { harmless, styled } from "../../core/terminal/output.ts";
import { Screen } from "../bot/commands/chat/screen.ts";
import type { Stage } from "./day.ts";
import { narration } from "./narration.ts";
import { HEDDLE, isStatus, type Message, VISITOR, wordsOf, YOU, YOUR_DM } from "./slack/slack.ts";

const MAX_WIDTH = 100;

/** Shows the narration, and is the visitor's DM with Heddle in the simulated Slack. */
export class Terminal {
  readonly #screen?: Screen;
  readonly #input: { close(): void };
  /** The messages of the DM that have been printed, by their times. Nothing is, until the day is over. */
  #printed?: Set<string>;
  #begin = () => {};
  /** What is typed during the day waits for its end, so that no answer cuts into the story. */
  #sending = new Promise<void>((resolve) => (this.#begin = resolve));

  constructor(
    private readonly stage: Stage,
    stop: () => void,
  ) {
    const hear = (text: string) => {
      if (!this.#printed) this.say(narration.notYet);
      this.#sending = this.#sending
        .then(() => this.#send(text.trim()))
        .catch((error: Error) => this.say(harmless(`That was not sent. ${error.message}`)));
    };
    if (process.stdin.isTTY && process.stdout.isTTY) this.#screen = new Screen(hear);
    stage.slack.onChange = () => this.#show();
    void this.#screen?.closed.then(stop);
    this.#input = this.#screen ?? createInterface(process.stdin).on("line", hear);
  }

  say = (text: string): void => (this.#screen ? this.#screen.say(text) : console.log(`${text}\n`));

  during<Result>(doing: string, work: Promise<Result>): Promise<Result> {
    this.#screen?.showProgress(doing);
    return work.finally(() => this.#screen?.showProgress());
  }

  listen(): void {
    this.#printed = new Set(this.stage.slack.messages.map(({ ts }) => ts));
    this.#begin();
  }

  /** What is still changing stands over the prompt, and what is finished is printed. */
  #show(): void {
    const { messages, watched } = this.stage.slack;
    const own = messages.filter(({ user }) => user === HEDDLE);
    const isLive = (message: Message) => message.isDraft === true || isStatus(message);
    const live = own.filter(
      (each) => isLive(each) && (each.channel === YOUR_DM || (watched && each.thread_ts === watched)),
    );
    this.#screen?.showDrafts(live.flatMap((message) => wrapped(message).split("\n")));
    for (const message of own.filter((each) => each.channel === YOUR_DM && !isLive(each))) {
      if (this.#printed?.has(message.ts) !== false) continue;
      this.#printed.add(message.ts);
      this.say(show(message));
    }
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

function wrapped(message: Message): string {
  const text = `${styled("bold", "Heddle:")} ${harmless(wordsOf(message))}`;
  return wrapAnsi(text, Math.min(process.stdout.columns || MAX_WIDTH, MAX_WIDTH), { hard: true });
}

function show(message: Message): string {
  const labels = message.buttons?.map((button) => harmless(button.text.text)).join(", ");
  return wrapped(message) + (labels ? `\n${styled("gray", `Type a button's name to press it: ${labels}`)}` : "");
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
