import { ChannelType, InteractionType, MessageReferenceType, MessageType } from "discord-api-types/v10";
import type { FakeGuild } from "./guild.ts";
import type { FakeDiscord } from "./index.ts";
import { interactionOf, messageOf, snowflake, threadOf, userOf } from "./payloads.ts";

export const ADA = userOf("2002", "Ada");
export const GRACE = userOf("2003", "Grace");
export const MALLORY = userOf("3003", "Mallory");

/** Without its escapes, which mean nothing in code. */
const asRead = (content) => content.replace(/(```[^]*?```|`[^`]+`)|\\([^\w\s]|_)/g, (_, code, sign) => code ?? sign);

/** A channel, a forum, a thread or a DM. */
export class FakeChat {
  messages = [];
  readonly removed = [];
  /** The messages that Heddle has reacted to. */
  readonly reactions = [];
  /** Of a private thread. */
  readonly members = new Set<string>();

  constructor(
    readonly discord: FakeDiscord,
    readonly data,
    readonly guild?: FakeGuild,
    readonly parent?: FakeChat,
  ) {
    discord.chats.set(data.id, this);
  }

  get id() {
    return this.data.id;
  }

  /** What a policy calls it. */
  get place() {
    return `discord:${this.guild.id}/${this.id}`;
  }

  get posted() {
    return this.messages.filter(({ author }) => author.id === this.discord.bot.id);
  }

  get answers() {
    return this.posted
      .filter(({ type }) => type !== MessageType.ThreadStarterMessage)
      .map(({ content }) => asRead(content));
  }

  get isVisible() {
    const { bot } = this.discord;
    if (!this.guild) return true;
    if (this.data.type === ChannelType.PrivateThread && !this.members.has(bot.id)) return false;
    return this.guild.letsBotView((this.parent ?? this).data);
  }

  get #speaker() {
    return this.data.recipients?.[0] ?? ADA;
  }

  /** `{ by, replyTo, at }`, and any field of a message. */
  say(content, { by = this.#speaker, replyTo, at, ...fields } = {}) {
    const reply = replyTo && {
      type: MessageType.Reply,
      message_reference: { channel_id: this.id, message_id: replyTo.id },
      referenced_message: { ...replyTo, referenced_message: undefined },
    };
    const mentions = this.discord.mentionedIn(content);
    const message = messageOf(this.id, by, { id: snowflake(at), content, mentions, ...reply, ...fields });
    for (const { id } of mentions) this.members.add(id);
    this.messages.push(message);
    this.data.last_message_id = message.id;
    if (this.data.thread_metadata) this.data.thread_metadata.archived = false;
    this.tell("MESSAGE_CREATE", message);
    return message;
  }

  forward(message, options = {}) {
    const original = { ...message, author: undefined };
    const message_reference = { type: MessageReferenceType.Forward, channel_id: original.channel_id };
    return this.say("", { message_reference, message_snapshots: [{ message: original }], ...options });
  }

  edit(message, content) {
    const edited_timestamp = new Date(
      Math.max(Date.now(), Date.parse(message.edited_timestamp) + 1 || 0),
    ).toISOString();
    this.tell(
      "MESSAGE_UPDATE",
      Object.assign(message, { content, edited_timestamp, mentions: this.discord.mentionedIn(content) }),
    );
  }

  remove(message) {
    this.messages = this.messages.filter((each) => each !== message);
    this.removed.push(message);
    this.#dispatch("MESSAGE_DELETE", () => ({ id: message.id, channel_id: this.id, guild_id: this.guild?.id }));
  }

  /** As the Gateway tells of a message. */
  tell(type, message) {
    const { user: _, ...member } = this.guild?.member(message.author) ?? {};
    const more = this.guild && { guild_id: this.guild.id, member };
    this.#dispatch(type, (readsContent) => ({ ...this.shown(message, readsContent), ...more }));
  }

  /** Without the intent, a bot reads only DMs, its own messages and those that mention it. */
  shown(message, readsContent = this.discord.hasContentIntent) {
    const isOwn = [message.author, ...message.mentions].some(({ id }) => id === this.discord.bot.id);
    return readsContent || isOwn || !this.guild ? message : { ...message, content: "", attachments: [], embeds: [] };
  }

  #dispatch(type, data) {
    if (this.isVisible) this.discord.gateway.dispatch(type, data);
  }

  /** `{ on }` is the message that it is begun on. */
  thread(name, { on, by = ADA, isPrivate = false } = {}) {
    const data = threadOf(this.data, on?.id ?? snowflake(), name, by, isPrivate);
    const thread = new FakeChat(this.discord, data, this.guild, this);
    thread.members.add(by.id);
    thread.#dispatch("THREAD_CREATE", () => ({ ...data, newly_created: true }));
    if (on) thread.say("", { by: on.author, type: MessageType.ThreadStarterMessage, referenced_message: on });
    return thread;
  }

  /** In a forum. Its first message has its own id. */
  post(title, content, { by = ADA, ...fields } = {}) {
    const post = this.thread(title, { by });
    this.data.last_message_id = post.id;
    post.say(content, { by, id: post.id, ...fields });
    return post;
  }

  archive() {
    Object.assign(this.data.thread_metadata, { archived: true, archive_timestamp: new Date().toISOString() });
  }

  delete() {
    const { id, guild_id, parent_id, type } = this.data;
    this.discord.chats.delete(id);
    if (this.parent) this.#dispatch("THREAD_DELETE", () => ({ id, guild_id, parent_id, type }));
    else this.#dispatch("CHANNEL_DELETE", () => this.data);
  }

  /** Lets only these roles and people view it, or with none given, everyone. */
  openTo(viewers?) {
    this.data.permission_overwrites = this.guild.overwritesFor(viewers);
    this.discord.gateway.dispatch("CHANNEL_UPDATE", () => this.data);
  }

  /** Each of these gives the interaction, which has a `response` once it is acknowledged. */
  press(label, { by = this.#speaker } = {}) {
    const buttonIn = ({ components = [] }) =>
      components.flatMap((row) => row.components).find((it) => it.label === label);
    const message = this.posted.findLast(buttonIn);
    const data = { component_type: 2, custom_id: buttonIn(message).custom_id };
    return this.#interact(by, { type: InteractionType.MessageComponent, message, data });
  }

  /** `{ on }` is the message of a command from its menu. */
  command(name, value?, { by = this.#speaker, on } = {}) {
    const { type = 1, options } = this.discord.commands.find((command) => command.name === name);
    const given = on
      ? { target_id: on.id, resolved: { messages: { [on.id]: on } } }
      : { options: value && [{ type: 3, name: options[0].name, value }] };
    return this.#interact(by, { type: InteractionType.ApplicationCommand, data: { id: "1", name, type, ...given } });
  }

  #interact(user, fields) {
    const who = this.guild ? { guild_id: this.guild.id, member: this.guild.member(user) } : { user };
    const interaction = interactionOf(this.discord.bot.id, { ...fields, ...who, channel: this.data });
    this.discord.interactions.set(interaction.id, interaction);
    this.discord.gateway.dispatch("INTERACTION_CREATE", () => interaction);
    return interaction;
  }
}
