import { once } from "node:events";
import type { FakeChat } from "./chat.ts";
import type { FakeTelegram } from "./index.ts";
import { bad, Refusal, readText } from "./markup.ts";

function chatOf(telegram: FakeTelegram, { chat_id, message_thread_id }) {
  const chat = telegram.chats.get(Number(chat_id));
  if (!chat) throw bad("chat not found");
  if (chat.movedTo) throw bad("group chat was upgraded to a supergroup chat", { migrate_to_chat_id: chat.movedTo.id });
  if (chat.forbidden) throw new Refusal(403, `Forbidden: ${chat.forbidden}`);
  if (message_thread_id && !chat.topics.has(Number(message_thread_id))) throw bad("message thread not found");
  return chat;
}

const find = (chat: FakeChat, id: number) => chat.messages.find(({ message_id }) => message_id === id);

function contentOf(args) {
  const buttons = args.reply_markup?.inline_keyboard.flat() ?? [];
  if (buttons.some(({ callback_data }) => Buffer.byteLength(callback_data) > 64)) throw bad("BUTTON_DATA_INVALID");
  return { ...readText(args), reply_markup: buttons.length > 0 ? args.reply_markup : undefined };
}

function post(telegram: FakeTelegram, args, fields: object) {
  const chat = chatOf(telegram, args);
  const { message_id, allow_sending_without_reply } = args.reply_parameters ?? {};
  const reply_to_message = find(chat, message_id);
  if (message_id && !reply_to_message && !allow_sending_without_reply) throw bad("message to be replied not found");
  const topic = Number(args.message_thread_id) || undefined;
  chat.preview = undefined;
  const message = chat.add({ topic, from: telegram.bot, reply_to_message, ...fields });
  return Object.defineProperty(message, "args", { value: args, writable: true });
}

async function getUpdates(telegram: FakeTelegram, { offset = 0, timeout = 0, limit = 100 }, gone: AbortSignal) {
  if (telegram.webhook) throw new Refusal(409, "Conflict: can't use getUpdates method while webhook is active");
  const turn = { gone };
  const earlier = telegram.poller;
  telegram.poller = turn;
  if (earlier && !earlier.gone.aborted) telegram.conflicts++;
  telegram.changes.emit("change");
  telegram.pending = telegram.pending.filter(({ update_id }) => update_id >= offset);
  if (telegram.pending.length === 0 && timeout > 0) {
    const timer = setTimeout(() => telegram.changes.emit("change"), timeout * 1000);
    await once(telegram.changes, "change", { signal: gone }).catch(() => {});
    clearTimeout(timer);
  }
  if (telegram.poller !== turn) throw new Refusal(409, "Conflict: terminated by other getUpdates request");
  telegram.poller = undefined;
  return telegram.pending.slice(0, limit);
}

export const METHODS: Record<string, (telegram: FakeTelegram, args, gone: AbortSignal) => unknown> = {
  getUpdates,
  getMe: ({ bot, privacyMode }) => ({ ...bot, can_join_groups: true, can_read_all_group_messages: !privacyMode }),
  setMyCommands(telegram, { commands }) {
    if (!commands.every(({ command }) => /^[a-z\d_]{1,32}$/.test(command))) throw bad("BOT_COMMAND_INVALID");
    telegram.commands = commands;
  },
  getWebhookInfo: ({ webhook, pending }) => ({ url: webhook?.url ?? "", pending_update_count: pending.length }),

  setWebhook(telegram, args) {
    if (!/^https:|^http:\/\/127\.0\.0\.1:/.test(args.url)) throw bad("bad webhook: An HTTPS URL must be provided");
    telegram.webhook = args;
    telegram.flush();
  },
  deleteWebhook(telegram, { drop_pending_updates }) {
    telegram.webhook = undefined;
    if (drop_pending_updates) telegram.pending = [];
  },
  getChatMember(telegram, args) {
    const said = chatOf(telegram, args).messages.findLast(({ from }) => from?.id === args.user_id);
    return {
      status: said ? "member" : "left",
      user: said?.from ?? { id: args.user_id, is_bot: false, first_name: "" },
    };
  },
  sendMessage: (telegram, args) => post(telegram, args, contentOf(args)),
  sendMessageDraft(telegram, args) {
    const chat = chatOf(telegram, args);
    if (chat.data.type !== "private") throw bad("TEXTDRAFT_PEER_INVALID");
    if (!args.draft_id) throw bad("RANDOM_ID_INVALID");
    chat.preview = readText(args);
  },
  sendDocument(telegram, args) {
    if (args.document.content.length === 0) throw bad("file must be non-empty");
    return post(telegram, args, { document: args.document });
  },
  editMessageText(telegram, args) {
    const message = find(chatOf(telegram, args), args.message_id);
    if (message?.from.id !== telegram.bot.id) throw bad("message to edit not found");
    const content = contentOf(args);
    if (JSON.stringify(content) === JSON.stringify(contentOf(message.args))) throw bad("message is not modified");
    return Object.assign(message, content, { args });
  },
  deleteMessage(telegram, args) {
    const chat = chatOf(telegram, args);
    const message = find(chat, args.message_id);
    if (message?.from.id !== telegram.bot.id) throw bad("message to delete not found");
    if (message.date < Date.now() / 1000 - 48 * 3600) throw bad("message can't be deleted for everyone");
    chat.messages.splice(chat.messages.indexOf(message), 1);
  },
  setMessageReaction(telegram, args) {
    const chat = chatOf(telegram, args);
    if (!find(chat, args.message_id)) throw bad("message to react not found");
    chat.reactions.push({ message: args.message_id, emoji: args.reaction[0].emoji });
  },
  sendChatAction(telegram, args) {
    chatOf(telegram, args).actions.push({ action: args.action, topic: args.message_thread_id });
  },
  answerCallbackQuery: (telegram, { callback_query_id }) => void telegram.answeredQueries.push(callback_query_id),
  getFile(telegram, { file_id }) {
    const bytes = telegram.files.get(file_id);
    if (!bytes) throw bad("invalid file_id");
    if (bytes.length > 20 * 1024 * 1024) throw bad("file is too big");
    return { file_id, file_path: `documents/${file_id}` };
  },
};
