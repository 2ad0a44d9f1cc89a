import type { FakeTelegram } from "./index.ts";
import { findEntities } from "./markup.ts";

export const ADA = { id: 1001, is_bot: false, first_name: "Ada", last_name: "Lovelace", username: "ada" };
export const GRACE = { id: 1002, is_bot: false, first_name: "Grace" };

const now = () => Math.floor(Date.now() / 1000);

export class FakeChat {
  /** Everyone's messages, as they now stand. */
  readonly messages = [];
  readonly reactions = [];
  readonly actions = [];
  /** Each topic's creation message, by its id. */
  readonly topics = new Map();
  /** Telegram's words for why the bot may not write here. */
  forbidden: string | undefined;
  movedTo: FakeChat | undefined;
  /** What `sendMessageDraft` shows, until the bot's next message. */
  preview;
  #lastId = 1;

  constructor(
    private readonly telegram: FakeTelegram,
    readonly data,
    private readonly speaker = ADA,
  ) {}

  get id() {
    return this.data.id;
  }

  /** The bot's messages. `args` is the request that last wrote each. */
  get posted() {
    return this.messages.filter(({ from }) => from.id === this.telegram.bot.id);
  }

  get answers() {
    return this.posted.map(({ text }) => text);
  }

  add({ topic, ...fields }) {
    const inTopic = topic && { message_thread_id: topic, is_topic_message: true };
    const message = { message_id: ++this.#lastId, date: now(), chat: this.data, ...inTopic, ...fields };
    this.messages.push(message);
    return message;
  }

  openTopic(id: number, name = `Topic ${id}`, from = this.speaker) {
    this.topics.set(id, { ...this.add({ topic: id, from, forum_topic_created: { name } }), message_id: id });
    return id;
  }

  /** `fields` are those of a Message. With a `document`, a `photo` or a `voice`, the text is its caption. */
  say(text: string | undefined, { by = this.speaker, replyTo, topic, entities = [], ...fields } = {}) {
    const found = [...findEntities(text ?? ""), ...entities];
    const isCaption = fields.document ?? fields.photo ?? fields.voice;
    const words = isCaption ? { caption: text, caption_entities: found } : { text, entities: found };
    const reply_to_message = replyTo ?? this.topics.get(topic);
    const message = this.add({ topic, from: by, reply_to_message, ...words, ...fields });
    if (this.#isHeard(message, found)) this.telegram.update({ message });
    return message;
  }

  #isHeard({ reply_to_message }, entities) {
    if (this.data.type === "private" || !this.telegram.privacyMode) return true;
    return entities[0]?.type === "bot_command" || reply_to_message?.from.id === this.telegram.bot.id;
  }

  edit(message, text: string, edit_date = now()) {
    this.telegram.update({ edited_message: Object.assign(message, { text, entities: findEntities(text), edit_date }) });
  }

  /** Returns the id of the callback query, which is in `telegram.answeredQueries` once answered. */
  press(message, label: string, { by = this.speaker } = {}) {
    const { callback_data } = message.reply_markup.inline_keyboard.flat().find(({ text }) => text === label);
    const id = String(this.telegram.id());
    this.telegram.update({ callback_query: { id, from: by, message, chat_instance: "1", data: callback_data } });
    return id;
  }

  /** `member` adds the bot. `kicked` removes it from a group, and in a DM blocks it. */
  setBotStatus(status: string) {
    const how = this.data.type === "private" ? "blocked by the user" : `kicked from the ${this.data.type} chat`;
    this.forbidden = status === "kicked" ? `bot was ${how}` : undefined;
    const new_chat_member = { user: this.telegram.bot, status };
    this.telegram.update({ my_chat_member: { chat: this.data, from: this.speaker, date: now(), new_chat_member } });
  }

  /** Turns a basic group into a supergroup, which has another id. `silent` sends no update about it. */
  upgrade({ silent = false } = {}) {
    this.movedTo = this.telegram.group({ title: this.data.title });
    if (silent) return this.movedTo;
    this.movedTo.setBotStatus("member");
    this.telegram.update({ message: this.add({ from: ADA, migrate_to_chat_id: this.movedTo.id }) });
    this.telegram.update({ message: this.movedTo.add({ from: ADA, migrate_from_chat_id: this.id }) });
    return this.movedTo;
  }
}
