import { createHmac, randomUUID } from "node:crypto";
import type { Heddle } from "../heddle.ts";

export const [HEDDLE, ADA, GRACE, YOU] = ["UHEDDLE", "UADA", "UGRACE", "UVISITOR"];
export const NAMES: Record<string, string> = {
  [HEDDLE]: "Heddle",
  [ADA]: "Ada (simulated)",
  [GRACE]: "Grace (simulated)",
  [YOU]: "Visitor",
};
export const VISITOR = `slack:${YOU.toLowerCase()}`;

export const TEAM = "TSIMULATED";
export const CHANNEL = { id: "CTEAM", name: "simulated-team", is_private: false };
export const dmOf = (user: string): string => `D${user}`;
export const YOUR_DM = dmOf(YOU);

type Button = { text: { text: string }; value: string };
export type Message = {
  channel: string;
  user: string;
  text: string;
  ts: string;
  thread_ts?: string;
  buttons?: Button[];
  /** Its words are still being written. */
  isDraft?: boolean;
};

/** A Slack of one channel, and each member's DM with Heddle. */
export class Slack {
  readonly messages: Message[] = [];
  readonly settings;
  /** Every version of every message, as it was written. */
  readonly versions: Message[] = [];
  /** The thread that the visitor is watching. */
  watched?: string;
  /** Told whenever a message comes, changes or goes. */
  onChange?: () => void;
  #lastMs = 0;

  constructor(
    readonly url: string,
    private readonly heddle: Heddle,
  ) {
    this.settings = {
      SLACK_BOT_TOKEN: "xoxb-simulated",
      SLACK_SIGNING_SECRET: randomUUID(),
      SLACK_API_URL: `${url}/slack/`,
    };
  }

  add(fields: Omit<Message, "ts">): Message {
    const message = { ...fields, ts: this.#createTs() };
    this.messages.push(message);
    this.change(message.ts, {});
    return message;
  }

  /** With no `fields`, deletes it. */
  change(ts?: string, fields?: Partial<Message>): object {
    const message = this.messages.find((each) => each.ts === ts);
    if (message && fields) this.versions.push({ ...Object.assign(message, fields) });
    else if (message) this.messages.splice(this.messages.indexOf(message), 1);
    this.onChange?.();
    return { ...message };
  }

  threadOf = (root?: string): Message[] => this.messages.filter(({ ts, thread_ts = ts }) => thread_ts === root);

  linkTo = ({ channel, ts }: Message): string => `${this.url}/archives/${channel}/p${ts.replace(".", "")}`;

  async say(user: string, words: string, where: Pick<Message, "channel" | "thread_ts"> = { channel: CHANNEL.id }) {
    const escaped = words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    const message = this.add({ ...where, user, text: escaped.replace(/@heddle\b/gi, `<@${HEDDLE}>`) });
    const event = { type: "message", ...message };
    await this.#deliver("application/json", JSON.stringify({ type: "event_callback", team_id: TEAM, event }));
    return message;
  }

  /** The latest in the visitor's DM that has this label. */
  buttonFor = (label: string) =>
    this.messages
      .filter(({ channel }) => channel === YOUR_DM)
      .flatMap((message) => (message.buttons ?? []).map((button) => ({ ...button, message })))
      .findLast(({ text }) => text.text.toLowerCase() === label.toLowerCase());

  press(user: string, { message, value }: Button & { message: Message }): Promise<void> {
    const actions = [{ value, action_ts: this.#createTs() }];
    const payload = { type: "block_actions", user: { id: user }, channel: { id: message.channel }, message, actions };
    return this.#deliver("application/x-www-form-urlencoded", `payload=${encodeURIComponent(JSON.stringify(payload))}`);
  }

  #deliver(type: string, body: string): Promise<void> {
    const time = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", this.settings.SLACK_SIGNING_SECRET).update(`v0:${time}:${body}`);
    const signed = { "x-slack-request-timestamp": time, "x-slack-signature": `v0=${signature.digest("hex")}` };
    return this.heddle.post("/slack/events", { "content-type": type, ...signed }, body);
  }

  /** A message's time is also its id. */
  #createTs(): string {
    this.#lastMs = Math.max(this.#lastMs + 1, Date.now());
    return `${(this.#lastMs / 1000).toFixed(3)}000`;
  }
}

/** What a reader sees. */
export const wordsOf = ({ text }: Message): string =>
  text.replaceAll(`<@${HEDDLE}>`, "@heddle").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

export const isStatus = ({ buttons }: Message): boolean => buttons?.some(({ text }) => text.text === "Stop") === true;
