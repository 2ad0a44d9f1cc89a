import type * as Api from "discord-api-types/v10";
import { ApplicationFlags, ChannelType, RESTJSONErrorCodes as Code } from "discord-api-types/v10";
import type { FakeGateway } from "./gateway.ts";
import { applicationOf, type Guild } from "./payloads.ts";

/** As much of the fake as the routes use. */
type Discord = {
  bot: Api.APIUser;
  hasContentIntent: boolean;
  gateway: FakeGateway;
  guilds: Server[];
  users: Map<string, Api.APIUser>;
  chats: Map<string, Chat>;
  nonces: Map<unknown, Api.APIMessage>;
  interactions: Map<string, { response?: Api.RESTPostAPIInteractionCallbackJSONBody }>;
  commands: Api.RESTPutAPIApplicationCommandsJSONBody;
  pings: string[];
  dm(user: Api.APIUser): { data: Api.APIDMChannel };
  file(content: string, name: string): Api.APIAttachment;
};

type Server = {
  id: string;
  data: Guild;
  rooms: Api.APITextChannel[];
  members: Map<string, Api.APIGuildMember>;
  threads(isArchived: boolean): Api.APIThreadChannel[];
};

type Chat = {
  data: Api.APIChannel;
  guild?: Server;
  isVisible: boolean;
  messages: Api.APIMessage[];
  reactions: Api.APIMessage[];
  members: Set<string>;
  say(content: string, fields: Partial<Api.APIMessage> & { by: Api.APIUser; replyTo?: Api.APIMessage }): Api.APIMessage;
  shown(message: Api.APIMessage): Api.APIMessage;
  edit(message: Api.APIMessage, content: string): void;
  remove(message: Api.APIMessage): void;
};

/** `Given` is its body, or for a `GET` its query. */
type Route<Result, Given = unknown> = (
  discord: Discord,
  request: { body: Given; query: Partial<Record<keyof Given, string>> },
  id: string,
  inner: string,
) => Result;

type Posted = Api.RESTPostAPIChannelMessageJSONBody & { files?: { name: string; data: string }[] };

type Routes = {
  "GET /gateway/bot": Route<Api.RESTGetAPIGatewayBotResult>;
  "GET /users/@me": Route<Api.RESTGetAPICurrentUserResult>;
  "GET /users/@me/guilds": Route<Pick<Api.RESTAPIPartialCurrentUserGuild, "id" | "name">[]>;
  "POST /users/@me/channels": Route<
    Api.RESTPostAPICurrentUserCreateDMChannelResult,
    Api.RESTPostAPICurrentUserCreateDMChannelJSONBody
  >;
  "GET /applications/@me": Route<Partial<Api.RESTGetCurrentApplicationResult>>;
  "PUT /applications/:/commands": Route<Discord["commands"], Api.RESTPutAPIApplicationCommandsJSONBody>;
  "POST /interactions/:/:/callback": Route<void, Api.RESTPostAPIInteractionCallbackJSONBody>;
  "GET /guilds/:": Route<Partial<Api.RESTGetAPIGuildResult>>;
  "GET /guilds/:/channels": Route<Api.RESTGetAPIGuildChannelsResult>;
  "GET /guilds/:/threads/active": Route<Api.RESTGetAPIGuildThreadsResult>;
  "GET /guilds/:/members/search": Route<Api.RESTGetAPIGuildMembersSearchResult, Api.RESTGetAPIGuildMembersSearchQuery>;
  "GET /guilds/:/members/:": Route<Api.RESTGetAPIGuildMemberResult>;
  "GET /channels/:": Route<Api.RESTGetAPIChannelResult>;
  "GET /channels/:/threads/archived/public": Route<
    Api.RESTGetAPIChannelThreadsArchivedPublicResult,
    Api.RESTGetAPIChannelThreadsArchivedQuery
  >;
  "GET /channels/:/thread-members/:": Route<Partial<Api.RESTGetAPIChannelThreadMemberResult>>;
  "POST /channels/:/typing": Route<void>;
  "GET /channels/:/messages": Route<Api.RESTGetAPIChannelMessagesResult, Api.RESTGetAPIChannelMessagesQuery>;
  "POST /channels/:/messages": Route<Api.RESTPostAPIChannelMessageResult, Posted>;
  "GET /channels/:/messages/:": Route<Api.RESTGetAPIChannelMessageResult>;
  "PATCH /channels/:/messages/:": Route<Api.RESTPatchAPIChannelMessageResult, Posted>;
  "DELETE /channels/:/messages/:": Route<void>;
  "PUT /channels/:/messages/:/reactions/👀/@me": Route<void>;
};

export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: number,
    message = Code[code],
  ) {
    super(message);
  }
}

function found<Thing>(thing: Thing | undefined | false, code: Code): Thing {
  if (!thing) throw new Refusal(404, code);
  return thing;
}

function check(isValid: unknown, what: string) {
  if (!isValid) throw new Refusal(400, Code.InvalidFormBodyOrContentType, `Invalid Form Body: ${what}`);
}

const guildAt = (discord: Discord, id: string) =>
  found(
    discord.guilds.find((guild) => guild.id === id),
    Code.UnknownGuild,
  );

function chatAt(discord: Discord, id: string) {
  const chat = found(discord.chats.get(id), Code.UnknownChannel);
  if (!chat.isVisible) throw new Refusal(403, Code.MissingAccess);
  return chat;
}

const messageAt = (chat: Chat, id: string) =>
  found(
    chat.messages.find((message) => message.id === id),
    Code.UnknownMessage,
  );

/** Whom a text pings. With no `allowed_mentions`, all whom it names. */
function pingedBy({ content = "", allowed_mentions: allowed }: Posted) {
  const parse: string[] = allowed ? (allowed.parse ?? []) : ["users", "roles", "everyone"];
  const users = allowed?.users ?? [];
  return [...content.matchAll(/<@!?(\d+)>|<@&(\d+)>|@(everyone|here)/g)].flatMap(([, user, role, all = ""]) => {
    const isAllowed = user
      ? parse.includes("users") || users.includes(user)
      : parse.includes(role ? "roles" : "everyone");
    return isAllowed ? (user ?? role ?? all) : [];
  });
}

function checkMessage({ content = "", components = [], nonce = "", files = [] }: Posted) {
  const rows = components as Api.APIActionRowComponent<Api.APIButtonComponentWithCustomId>[];
  const buttons = rows.flatMap((row) => row.components);
  check(content.length <= 2000, "content must be 2000 or fewer in length");
  check(String(nonce).length <= 25, "nonce is too long");
  check(rows.length <= 5 && rows.every((row) => row.components.length <= 5), "too many components");
  check(
    buttons.every(({ label = "", custom_id }) => label.length <= 80 && custom_id.length <= 100),
    "a button is too long",
  );
  check(new Set(buttons.map(({ custom_id }) => custom_id)).size === buttons.length, "a custom id is used twice");
  if (!content.trim() && files.length === 0) throw new Refusal(400, Code.CannotSendAnEmptyMessage);
}

const createMessage: Routes["POST /channels/:/messages"] = (discord, { body }, id) => {
  const chat = chatAt(discord, id);
  checkMessage(body);
  if (chat.data.type === ChannelType.GuildForum) throw new Refusal(400, Code.CannotSendAMessageInAForumChannel);
  const earlier = body.enforce_nonce && discord.nonces.get(body.nonce);
  if (earlier) return earlier;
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
};

const editMessage: Routes["PATCH /channels/:/messages/:"] = (discord, { body }, id, messageId) => {
  const chat = chatAt(discord, id);
  const message = messageAt(chat, messageId);
  checkMessage(body);
  discord.pings.push(...pingedBy(body));
  chat.edit(
    Object.assign(message, { components: body.components ?? message.components }),
    (body.content ?? message.content).trim(),
  );
  return message;
};

/** The latest first, also where they are the first few after some id. */
const listMessages: Routes["GET /channels/:/messages"] = (discord, { query }, id) => {
  const chat = chatAt(discord, id);
  const [after, limit] = [query.after, Number(query.limit ?? 50)];
  check(limit <= 100, "limit is too high");
  const all = chat.messages.toSorted((one, other) => Number(BigInt(one.id) - BigInt(other.id)));
  const page = after ? all.filter((each) => BigInt(each.id) > BigInt(after)).slice(0, limit) : all.slice(-limit);
  return page.reverse().map((message) => chat.shown(message));
};

const listArchived: Routes["GET /channels/:/threads/archived/public"] = (discord, { query }, id) => {
  const [before, limit] = [query.before, Number(query.limit ?? 50)];
  const closedAt = ({ thread_metadata }: Api.APIThreadChannel) => thread_metadata?.archive_timestamp ?? "";
  const threads = found(chatAt(discord, id).guild, Code.UnknownGuild)
    .threads(true)
    .filter(
      (each) => each.parent_id === id && each.type === ChannelType.PublicThread && (!before || closedAt(each) < before),
    )
    .sort((one, other) => closedAt(other).localeCompare(closedAt(one)));
  return { threads: threads.slice(0, limit), members: [], has_more: threads.length > limit };
};

const searchMembers: Routes["GET /guilds/:/members/search"] = (discord, { query: { query = "" } }, id) => {
  const begins = (name: string | null) => name?.toLowerCase().startsWith(query.toLowerCase());
  return [...guildAt(discord, id).members.values()].filter(
    ({ user }) => begins(user.username) || begins(user.global_name),
  );
};

/** By method and path, in which `:` stands for an id. One that gives nothing answers 204. */
export const ROUTES: Routes = {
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
