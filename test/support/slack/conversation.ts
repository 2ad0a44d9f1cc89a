import { buttonsOf, shown } from "./blocks.ts";
import { BOT, BOT_USER, idOf, TEAM } from "./ids.ts";
import type { FakeSlack } from "./index.ts";

/** The rest are fields of `conversations.info`, such as `is_private` or `is_ext_shared`. */
export type ConversationOptions = { name?: string; members?: string[]; [field: string]: unknown };

/** A channel or a DM. Text is in Slack's own markup, as its clients send it. */
export class Conversation {
  readonly messages = [];
  readonly removed = [];
  readonly members: Set<string>;
  readonly info;
  /** The assistant pane's status, by thread. */
  readonly statuses = new Map();

  constructor(
    readonly slack: FakeSlack,
    readonly id: string,
    { members = ["heddle", "ada", "grace"], ...info }: ConversationOptions,
  ) {
    this.members = new Set(members.map(idOf));
    this.info = { id, ...(!info.is_im && { name: `room-${id.slice(-3)}`, is_private: false }), ...info };
    slack.conversations.set(id, this);
  }

  get posted() {
    return this.messages.filter(({ bot_id }) => bot_id === BOT);
  }

  get answers() {
    return this.posted.filter(({ files }) => !files).map(shown);
  }

  find(ts: string) {
    return this.messages.find((message) => message.ts === ts);
  }

  add(fields) {
    const message = { type: "message", team: TEAM, ts: this.slack.ts(), ...fields };
    const root = this.find(message.thread_ts);
    if (root) {
      Object.assign(root, { thread_ts: root.ts, reply_count: (root.reply_count ?? 0) + 1, latest_reply: message.ts });
      message.parent_user_id = root.user;
    }
    this.messages.push(message);
    return message;
  }

  announce(fields, { silent = false, ...options } = {}) {
    const channel_type = this.info.is_im ? "im" : this.info.is_private ? "group" : "channel";
    const event = { type: "message", channel: this.id, channel_type, ...fields };
    return this.slack.event(event, { silent: silent || !this.members.has(BOT_USER), ...options });
  }

  /** A mention in a channel is sent twice at once, as `message` and as `app_mention`. */
  async say(text: string, { by = "ada", silent = false, ...fields } = {}) {
    const message = this.add({ user: idOf(by), text, ...(fields.files && { subtype: "file_share" }), ...fields });
    const deliveries = await Promise.all([this.announce(message, { silent }), ...this.#twin(message, silent)]);
    return {
      message,
      ts: message.ts,
      status: deliveries[0].status,
      deliveries,
      redeliver: (retry = 1) => Promise.all(deliveries.map((delivery) => delivery.redeliver(retry))),
      reply: (words, options = {}) => this.say(words, { thread_ts: message.thread_ts ?? message.ts, ...options }),
      edit: async (words, { by: editor = by } = {}) => {
        await this.change(message, { text: words, edited: { user: idOf(editor), ts: this.slack.ts() } });
        await Promise.all(this.#twin(message, false));
      },
      unfurl: () => this.change(message, { attachments: [{ from_url: "https://example.com", text: "A page" }] }),
      remove: () => this.remove(message),
    };
  }

  #twin(message, silent) {
    if (this.info.is_im || !message.text.includes(`<@${BOT_USER}>`)) return [];
    return [this.slack.event({ ...message, type: "app_mention", subtype: undefined, channel: this.id }, { silent })];
  }

  change(message, fields) {
    const previous_message = { ...message };
    Object.assign(message, fields);
    return this.announce({ subtype: "message_changed", ts: this.slack.ts(), message, previous_message });
  }

  /** A message with replies leaves a tombstone. */
  remove(message) {
    const tombstone = { subtype: "tombstone", user: "USLACKBOT", text: "This message was deleted." };
    if (message.reply_count) return this.change(message, tombstone);
    this.removed.push(...this.messages.splice(this.messages.indexOf(message), 1));
    const ts = this.slack.ts();
    return this.announce({ subtype: "message_deleted", ts, deleted_ts: message.ts, previous_message: message });
  }

  /** Presses the latest button with this label. */
  press(label: string, { by = "ada" } = {}) {
    const labelled = (message) => buttonsOf(message).find(({ text }) => text.text === label);
    const message = this.posted.findLast(labelled);
    if (!message) throw new Error(`No message has a button "${label}"`);
    const actions = [{ ...labelled(message), action_ts: this.slack.ts() }];
    const payload = { type: "block_actions", user: { id: idOf(by) }, channel: { id: this.id }, message, actions };
    return this.slack.deliver("interactive", payload);
  }

  command(text: string, { by = "ada" } = {}) {
    const payload = { command: "/heddle", text, user_id: idOf(by), channel_id: this.id, team_id: TEAM };
    return this.slack.deliver("slash_commands", { ...payload, trigger_id: this.slack.id("trigger.") });
  }

  join(name: string) {
    this.members.add(idOf(name));
    return this.slack.event({ type: "member_joined_channel", channel: this.id, user: idOf(name) });
  }

  leave(name: string) {
    this.members.delete(idOf(name));
    const type = name === "heddle" ? "channel_left" : "member_left_channel";
    return this.slack.event({ type, channel: this.id, user: idOf(name) });
  }

  archive() {
    this.info.is_archived = true;
    return this.slack.event({ type: "channel_archive", channel: this.id });
  }
}
