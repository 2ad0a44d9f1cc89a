import { ApplicationFlags, ChannelType, RESTJSONErrorCodes as Code } from "discord-api-types/v10";
import type { FakeDiscord } from "./index.ts";
import { applicationOf } from "./payloads.ts";

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: number,
    message = Code[code],
  ) {
    super(message);
  }
}

function found(thing, code) {
  if (!thing) throw new Refusal(404, code);
  return thing;
}

function check(isValid, what) {
  if (!isValid) throw new Refusal(400, Code.InvalidFormBodyOrContentType, `Invalid Form Body: ${what}`);
}

const guildAt = (discord, id) =>
  found(
    discord.guilds.find((guild) => guild.id === id),
    Code.UnknownGuild,
  );

function chatAt(discord, id) {
  const chat = found(discord.chats.get(id), Code.UnknownChannel);
  if (!chat.isVisible) throw new Refusal(403, Code.MissingAccess);
  return chat;
}

const messageAt = (chat, id) =>
  found(
    chat.messages.find((message) => message.id === id),
    Code.UnknownMessage,
  );

/** Whom a text pings. With no `allowed_mentions`, all whom it names. */
function pingedBy({ content = "", allowed_mentions: allowed }) {
  const { parse = [], users = [] } = allowed ?? { parse: ["users", "roles", "everyone"] };
  return [...content.matchAll(/<@!?(\d+)>|<@&(\d+)>|@(everyone|here)/g)].flatMap(([, user, role, all]) => {
    const isAllowed = user
      ? parse.includes("users") || users.includes(user)
      : parse.includes(role ? "roles" : "everyone");
    return isAllowed ? (user ?? role ?? all) : [];
  });
}

function checkMessage({ content = "", components = [], nonce = "", files = [] }) {
  const buttons = components.flatMap((row) => row.components);
  check(content.length <= 2000, "content must be 2000 or fewer in length");
  check(nonce.length <= 25, "nonce is too long");
  check(components.length <= 5 && components.every((row) => row.components.length <= 5), "too many components");
  check(
    buttons.every(({ label, custom_id }) => label.length <= 80 && custom_id.length <= 100),
    "a button is too long",
  );
  check(new Set(buttons.map(({ custom_id }) => custom_id)).size === buttons.length, "a custom id is used twice");
  if (!content.trim() && files.length === 0) throw new Refusal(400, Code.CannotSendAnEmptyMessage);
}

function createMessage(discord: FakeDiscord, { body }, id) {
  const chat = chatAt(discord, id);
  checkMessage(body);
  if (chat.data.type === ChannelType.GuildForum) throw new Refusal(400, Code.CannotSendAMessageInAForumChannel);
  if (body.enforce_nonce && discord.nonces.has(body.nonce)) return discord.nonces.get(body.nonce);
  const { content = "", components, flags, files = [], message_reference: reference } = body;
  const replyTo = reference && chat.messages.find((message) => message.id === reference.message_id);
  check(!reference || replyTo || reference.fail_if_not_exists === false, "unknown message");
  const attachments = files.map(({ name, data }) => discord.file(data, name));
  const message = chat.say(content.trim(), { by: discord.bot, replyTo, components, flags, attachments });
  discord.pings.push(
    ...pingedBy(body),
    ...(replyTo && body.allowed_mentions?.replied_user !== false ? [replyTo.author.id] : []),
  );
  discord.nonces.set(body.nonce, message);
  return message;
}

function editMessage(discord: FakeDiscord, { body }, id, messageId) {
  const chat = chatAt(discord, id);
  const message = messageAt(chat, messageId);
  checkMessage(body);
  discord.pings.push(...pingedBy(body));
  chat.edit(Object.assign(message, { components: body.components ?? message.components }), body.content.trim());
  return message;
}

/** The latest first, also where they are the first few after some id. */
function listMessages(discord, { query: { after, limit = 50 } }, id) {
  const chat = chatAt(discord, id);
  check(limit <= 100, "limit is too high");
  const all = chat.messages.toSorted((one, other) => Number(BigInt(one.id) - BigInt(other.id)));
  const page = after ? all.filter((each) => BigInt(each.id) > BigInt(after)).slice(0, limit) : all.slice(-limit);
  return page.reverse().map((message) => chat.shown(message));
}

function listArchived(discord, { query: { before, limit = 50 } }, id) {
  const closedAt = ({ thread_metadata }) => thread_metadata.archive_timestamp;
  const threads = chatAt(discord, id)
    .guild.threads(true)
    .filter(
      (each) => each.parent_id === id && each.type === ChannelType.PublicThread && (!before || closedAt(each) < before),
    )
    .sort((one, other) => closedAt(other).localeCompare(closedAt(one)));
  return { threads: threads.slice(0, limit), members: [], has_more: threads.length > limit };
}

function searchMembers(discord, { query: { query } }, id) {
  const begins = (name) => name?.toLowerCase().startsWith(query.toLowerCase());
  return [...guildAt(discord, id).members.values()].filter(
    ({ user }) => begins(user.username) || begins(user.global_name),
  );
}

/** By method and path, in which `:` stands for an id. One that gives nothing answers 204. */
export const ROUTES = {
  "GET /gateway/bot": ({ gateway }) => ({
    url: gateway.url,
    shards: 1,
    session_start_limit: { total: 1000, remaining: 1000 - gateway.identifies, reset_after: 60_000, max_concurrency: 1 },
  }),
  "GET /users/@me": ({ bot }) => bot,
  "GET /users/@me/guilds": ({ guilds }) => guilds.map(({ data: { id, name } }) => ({ id, name })),
  "POST /users/@me/channels": (discord, { body }) =>
    discord.dm(found(discord.users.get(body.recipient_id), Code.UnknownUser)).data,
  "GET /applications/@me": ({ bot, hasContentIntent }) =>
    applicationOf(bot.id, hasContentIntent ? ApplicationFlags.GatewayMessageContentLimited : 0),
  "PUT /applications/:/commands": (discord, { body }) => (discord.commands = body),
  "POST /interactions/:/:/callback"(discord, { body }, id) {
    const interaction = found(discord.interactions.get(id), Code.UnknownInteraction);
    if (interaction.response) throw new Refusal(400, Code.InteractionHasAlreadyBeenAcknowledged);
    interaction.response = body;
  },
  "GET /guilds/:": (discord, _, id) => guildAt(discord, id).data,
  "GET /guilds/:/channels": (discord, _, id) => guildAt(discord, id).rooms,
  "GET /guilds/:/threads/active": (discord, _, id) => ({ threads: guildAt(discord, id).threads(false), members: [] }),
  "GET /guilds/:/members/search": searchMembers,
  "GET /guilds/:/members/:": (discord, _, id, user) =>
    found(guildAt(discord, id).members.get(user), Code.UnknownMember),
  "GET /channels/:": (discord, _, id) => chatAt(discord, id).data,
  "GET /channels/:/threads/archived/public": listArchived,
  "GET /channels/:/thread-members/:": (discord, _, id, user_id) =>
    found(chatAt(discord, id).members.has(user_id) && { id, user_id }, Code.UnknownMember),
  "POST /channels/:/typing": (discord, _, id) => void chatAt(discord, id),
  "GET /channels/:/messages": listMessages,
  "POST /channels/:/messages": createMessage,
  "GET /channels/:/messages/:": (discord, _, id, message) => messageAt(chatAt(discord, id), message),
  "PATCH /channels/:/messages/:": editMessage,
  "DELETE /channels/:/messages/:"(discord, _, id, message) {
    const chat = chatAt(discord, id);
    chat.remove(messageAt(chat, message));
  },
  "PUT /channels/:/messages/:/reactions/👀/@me"(discord, _, id, message) {
    const chat = chatAt(discord, id);
    chat.reactions.push(messageAt(chat, message));
  },
};
