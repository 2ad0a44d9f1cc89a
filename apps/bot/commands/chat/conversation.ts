import { stripVTControlCharacters } from "node:util";
import { API_PREFIX } from "../../../../core/people/actors.ts";
import { harmless, styled, table } from "../../../../core/terminal/output.ts";
import { oneLine, paragraphs } from "../../../../core/text.ts";
import { showTime } from "../../../../core/time.ts";
import { Refusal } from "../../../../policies/refusal.ts";
import type { Activity } from "../../channels/api/activity.ts";
import { type Client, lastPosition, type Reply, type Thread } from "./client.ts";
import { Drafts } from "./drafts.ts";
import { markdownOf, render, whyIgnored } from "./replies.ts";
import { Screen } from "./screen.ts";

const HELP = table([
  ["/new", "begin a new Thread"],
  ["/threads", "list your Threads"],
  ["/resume ID", "go on in one of them"],
  ["/status", "see what Heddle is doing here"],
  ["/stop", "stop its work here"],
  ["/quit", "leave, as Ctrl-C and Ctrl-D do; work under way goes on"],
  ["\\", "at the end of a line, go on in the next"],
]);

/** Heddle's own commands, which it takes from any Channel. */
const DECISIONS = ["approve", "always", "deny", "answer", "pass"];
const PASSED_ON = ["status", "stop", "why", ...DECISIONS];

/** One person at a terminal, in one Thread at a time. */
export class Conversation {
  #screen!: Screen;
  #threadId?: string;
  #following = new AbortController();
  /** The latest version of each card, by its slot. */
  #cards = new Map<string, Reply>();
  #drafts = new Drafts();
  /** The text of each status, by its slot. */
  #statuses = new Map<string | null, string>();
  #toldOf?: string | null;

  constructor(readonly client: Client) {}

  async run(threadId?: string): Promise<void> {
    const thread = threadId ? await this.#find(threadId) : undefined;
    let queue = Promise.resolve();
    this.#screen = new Screen((text) => {
      queue = queue.then(() => this.#take(text)).catch((error: Error) => this.#warn(error.message));
    });
    this.#note("Ask Heddle anything. /help lists the commands.");
    this.#enter(thread);
    await this.#screen.closed;
    await queue;
    this.#following.abort();
    if (this.#threadId) this.#note(this.client.howToResume(this.#threadId));
  }

  #note = (text: string) => this.#screen.say(styled("gray", harmless(text)));

  #warn = (text: string) => this.#screen.say(styled("yellow", harmless(text)));

  async #take(text: string): Promise<void> {
    const [, name, argument = ""] = /^\/([a-z]+)(?: +(.*))?$/s.exec(text) ?? [];
    if (!name) return this.#send(text);
    if (name === "quit" || name === "exit") return this.#screen.close();
    if (name === "help") return this.#note(HELP);
    if (name === "threads" || (name === "resume" && !argument)) return this.#list();
    if (name === "resume") return this.#enter(await this.#find(argument));
    if (name === "new") {
      this.#enter();
      return this.#note("Your next message begins a new Thread.");
    }
    if (DECISIONS.includes(name) && !/^(?:apr|dbt)_/.test(argument)) return this.#decide(name, argument);
    if (PASSED_ON.includes(name)) return this.#send(text.slice(1));
    return argument ? this.#send(text) : this.#warn(`There is no /${name}. /help lists the commands.`);
  }

  /** The ids of the open cards that take this command. A doubt's has a button only to pass it on. */
  #awaiting(verb: string): string[] {
    const prefix = `${verb === "answer" ? "pass" : verb} `;
    const commands = [...this.#cards.values()].flatMap(({ buttons }) => buttons.map(({ command }) => command));
    return commands.flatMap((command) => (command.startsWith(prefix) ? command.slice(prefix.length) : []));
  }

  async #decide(verb: string, words: string): Promise<void> {
    const ids = this.#awaiting(verb);
    if (ids.length === 0) return this.#warn("Nothing here waits for that.");
    if (ids.length > 1) return this.#warn(`Say which: ${ids.map((id) => `/${verb} ${id}`).join(" or ")}`);
    if ((verb === "answer") !== (words !== ""))
      return this.#warn(words ? `/${verb} takes no words after it.` : "Write your ruling after /answer.");
    return this.#send(`${verb} ${ids[0]} ${words}`.trim());
  }

  async #send(text: string): Promise<void> {
    const { threadId } = await this.client.send(text, this.#threadId);
    if (!this.#threadId) this.#follow(threadId, 0);
  }

  async #list(): Promise<void> {
    const threads = await this.client.ownThreads(20);
    const rows = threads
      .reverse()
      .map(({ id, createdAt, title }) => [id, showTime(new Date(createdAt)), oneLine(title, 50)]);
    this.#note(rows.length > 0 ? table(rows) : "You have no Threads yet.");
  }

  async #find(id: string): Promise<Thread> {
    const thread = await this.client.thread(id);
    if (!thread.place.id.startsWith(API_PREFIX))
      throw new Refusal("invalid", `${id} is on ${thread.channel}. Write to Heddle there.`);
    return thread;
  }

  #enter(thread?: Thread): void {
    this.#following.abort();
    this.#cards.clear();
    this.#statuses.clear();
    [this.#threadId, this.#toldOf] = [undefined, thread?.activity.eventId];
    this.#screen.showProgress();
    this.#screen.showDrafts(this.#drafts.clear());
    if (!thread) return;
    const past = [
      ...thread.events.map(({ receivedAt, text }) => ({
        at: receivedAt,
        show: () => this.#screen.say(`${styled("bold", "›")} ${harmless(text)}`),
      })),
      ...thread.replies.map((reply) => ({ at: reply.createdAt, show: () => this.#show(reply) })),
    ];
    for (const { show } of past.sort((one, other) => one.at.localeCompare(other.at))) show();
    this.#follow(thread.id, lastPosition(thread));
  }

  #follow(threadId: string, after: number): void {
    this.#threadId = threadId;
    this.#following = new AbortController();
    const { signal } = this.#following;
    const listen = async () => {
      for await (const news of this.client.follow(threadId, after, signal)) {
        if (signal.aborted) return;
        // A new connection tells of each draft again.
        if ("lost" in news) this.#screen.showDrafts(this.#drafts.clear());
        if ("reply" in news) this.#show(news.reply);
        else if ("draft" in news) this.#screen.showDrafts(this.#drafts.take(news.draft));
        else if ("activity" in news) this.#showActivity(news.activity);
        else this.#screen.showProgress("Reconnecting");
      }
    };
    listen().catch((error: Error) => {
      this.#screen.showProgress();
      this.#warn(error.message);
    });
  }

  #show(reply: Reply): void {
    const { kind, slot, text, buttons } = reply;
    if (kind === "status") {
      if (buttons.length > 0) this.#statuses.set(slot, stripVTControlCharacters(render(text)));
      else this.#statuses.delete(slot);
      return;
    }
    // A card's new version differs in its last paragraph, which tells the outcome.
    const isUpdate = slot !== null && this.#cards.has(slot);
    if (slot) this.#cards.set(slot, reply);
    const choices = buttons.flatMap(({ label, command }) => {
      const [verb = "", id] = command.split(" ");
      const which = this.#awaiting(verb).length > 1 ? ` ${id}` : "";
      return [...(verb === "pass" ? [[`/answer${which} …`, "Give your ruling"]] : []), [`/${verb}${which}`, label]];
    });
    const body = render(isUpdate ? (text.split("\n\n").at(-1) ?? "") : markdownOf(reply));
    this.#screen.say(paragraphs(body, styled("yellow", table(choices))));
  }

  #showActivity({ state, eventId, ignoredBy }: Activity): void {
    const status = [...this.#statuses.values()].join("\n") || undefined;
    const progress = {
      working: status ? `${status}\n/stop stops it` : "Working",
      paused: "Heddle is paused",
      waiting: status,
      idle: undefined,
    };
    this.#screen.showProgress(progress[state]);
    if (!ignoredBy || eventId === this.#toldOf) return;
    this.#toldOf = eventId;
    this.#warn(whyIgnored(ignoredBy));
  }
}
