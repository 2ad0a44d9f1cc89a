import { contentFault } from "./blocks.ts";
import { BOT, BOT_USER, TEAM } from "./ids.ts";
import type { FakeSlack } from "./index.ts";
import { scopesFor } from "./scopes.ts";

const MAX_EDIT_BYTES = 4000;
const OWN = { user: BOT_USER, bot_id: BOT };

class Refusal extends Error {}

function refuse(error): never {
  throw new Refusal(error);
}

function visible(slack: FakeSlack, id) {
  const room = slack.conversations.get(id);
  const isHidden = !room || ((room.info.is_private || room.info.is_im) && !room.members.has(BOT_USER));
  return isHidden ? refuse("channel_not_found") : room;
}

function joined(slack: FakeSlack, id) {
  const room = visible(slack, id);
  return room.members.has(BOT_USER) ? room : refuse("not_in_channel");
}

function writable(slack: FakeSlack, id) {
  const room = joined(slack, id);
  return room.info.is_archived ? refuse("is_archived") : room;
}

function page(field, rows, { cursor = "0", limit = "100" }) {
  const end = Number(cursor) + Math.min(Number(limit), 1000);
  const next_cursor = end < rows.length ? String(end) : "";
  return { [field]: rows.slice(Number(cursor), end), response_metadata: { next_cursor } };
}

function listing(rows, args) {
  const isAsked = ({ ts }) =>
    ts === args.ts || (Number(ts) > Number(args.oldest ?? 0) && Number(ts) < Number(args.latest ?? Infinity));
  const hidden = args.include_all_metadata === "true" ? {} : { metadata: undefined };
  const messages = rows.filter(isAsked).map((row) => ({ ...row, ...hidden }));
  return page("messages", messages, args);
}

function post(room, { thread_ts, ...fields }) {
  // A reply to a message that is gone lands at the top level.
  const message = room.add({ ...OWN, ...fields, thread_ts: room.find(thread_ts)?.ts });
  room.statuses.delete(thread_ts);
  void room.announce(message);
  return { channel: room.id, ts: message.ts, message };
}

function own(room, ts, refusal) {
  const message = room.find(ts) ?? refuse("message_not_found");
  return message.bot_id === BOT ? message : refuse(refusal);
}

const streamable = (text) => (!text ? refuse("no_text") : text.length > 12_000 ? refuse("msg_too_long") : text);

const atRest = (message) => (message.streaming_state === "in_progress" ? refuse("streaming_state_conflict") : message);

function streaming(slack: FakeSlack, channel, ts) {
  const message = own(writable(slack, channel), ts, "message_not_owned_by_app");
  return message.streaming_state === "in_progress" ? message : refuse("message_not_in_streaming_state");
}

const METHODS: Record<string, (slack: FakeSlack, args) => object | void> = {
  "auth.test": (slack) => ({ team_id: TEAM, user: "heddle", user_id: BOT_USER, bot_id: BOT, url: `${slack.url}/` }),
  "apps.connections.open": (slack) => ({ url: `${slack.url.replace("http", "ws")}/link` }),
  "users.info": (slack, { user }) => ({ user: slack.users.get(user) ?? refuse("user_not_found") }),
  "users.list": (slack, args) => {
    const locals = [...slack.users.values()].filter(({ team_id }) => team_id === TEAM);
    return page("members", locals, args);
  },
  "users.conversations": (slack, args) => {
    const rooms = [...slack.conversations.values()].filter(
      ({ members, info }) => members.has(args.user) && !info.is_im,
    );
    const channels = rooms.map(({ info }) => info);
    return page("channels", channels, args);
  },
  "conversations.info": (slack, { channel }) => {
    const { info, members } = visible(slack, channel);
    return { channel: { ...info, is_member: members.has(BOT_USER) } };
  },
  "conversations.members": (slack, args) => page("members", [...visible(slack, args.channel).members], args),
  "conversations.open": (slack, { users }) => {
    const { name } = slack.users.get(users) ?? refuse("user_not_found");
    return { channel: { id: slack.dm(name).id } };
  },
  "conversations.history": (slack, args) => {
    const isTop = ({ ts, thread_ts = ts, subtype }) => thread_ts === ts || subtype === "thread_broadcast";
    return listing(joined(slack, args.channel).messages.filter(isTop).reverse(), args);
  },
  "conversations.replies": (slack, args) => {
    const room = joined(slack, args.channel);
    if (!room.find(args.ts)) refuse("thread_not_found");
    const rows = room.messages.filter(({ ts, thread_ts = ts }) => thread_ts === args.ts);
    return listing(rows, args);
  },
  "chat.postMessage": (slack, { channel, thread_ts, text, blocks, metadata }) => {
    const room = writable(slack, channel);
    const fault = contentFault({ text, blocks });
    return fault ? refuse(fault) : post(room, { thread_ts, text, blocks, metadata });
  },
  "chat.update": (slack, { channel, ts, text, blocks, metadata }) => {
    const room = writable(slack, channel);
    const message = atRest(own(room, ts, "cant_update_message"));
    const fault = contentFault({ text, blocks }, MAX_EDIT_BYTES);
    if (fault) refuse(fault);
    void room.change(message, { text, blocks, metadata: metadata ?? message.metadata });
    return { channel, ts };
  },
  "chat.startStream": (slack, { channel, thread_ts, markdown_text, recipient_user_id, recipient_team_id }) => {
    const room = writable(slack, channel);
    if (!room.find(thread_ts)) refuse("invalid_thread_ts");
    if (!room.info.is_im && !(recipient_user_id && recipient_team_id)) refuse("missing_recipient_user_id");
    return post(room, { thread_ts, text: streamable(markdown_text), streaming_state: "in_progress" });
  },
  "chat.appendStream": (slack, { channel, ts, markdown_text }) => {
    streaming(slack, channel, ts).text += streamable(markdown_text);
    return { channel, ts };
  },
  "chat.stopStream": (slack, { channel, ts }) => {
    streaming(slack, channel, ts).streaming_state = "completed";
    return { channel, ts };
  },
  "chat.delete": (slack, { channel, ts }) => {
    const room = writable(slack, channel);
    void room.remove(atRest(own(room, ts, "cant_delete_message")));
  },
  "reactions.add": (slack, { channel, timestamp, name }) => {
    const message = writable(slack, channel).find(timestamp) ?? refuse("message_not_found");
    message.reactions = message.reactions?.some((it) => it.name === name) ? refuse("already_reacted") : [{ name }];
  },
  "assistant.threads.setStatus": (slack, { channel_id, thread_ts, status }) => {
    const room = writable(slack, channel_id);
    room.statuses.set(room.find(thread_ts)?.ts ?? refuse("invalid_thread_ts"), status);
  },
  "files.info": (slack, { file }) => ({
    file: { ...(slack.files.get(file) ?? refuse("file_not_found")), content: "" },
  }),
  "files.getUploadURLExternal": (slack, { filename, length }) => {
    const { id } = filename && Number(length) > 0 ? slack.file(filename, "") : refuse("invalid_arguments");
    return { file_id: id, upload_url: `${slack.url}/upload/${id}` };
  },
  "files.completeUploadExternal": (slack, { files, channel_id, thread_ts }) => {
    const { content, ...file } = slack.files.get(files[0].id) ?? refuse("file_not_found");
    if (content.length === 0) refuse("file_not_found");
    post(writable(slack, channel_id), { thread_ts, text: "", files: [file] });
    return { files: [file] };
  },
};

export function call(slack: FakeSlack, method: string, args, token) {
  try {
    const answer = METHODS[method] ?? refuse("unknown_method");
    if (token !== (method === "apps.connections.open" ? slack.appToken : slack.token)) refuse("invalid_auth");
    if (scopesFor(slack, method, args).some((scope) => !slack.scopes.has(scope))) refuse("missing_scope");
    return { ok: true, ...answer(slack, args) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ok: false, error: error.message };
  }
}
