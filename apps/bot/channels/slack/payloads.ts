import { z } from "zod";

/** A field that is missing, null or of another shape costs only itself. */
const lenient = <Value>(schema: z.ZodType<Value>) => schema.optional().catch(undefined);
const words = lenient(z.string());
const flag = lenient(z.boolean());
const some = <Item>(item: z.ZodType<Item>) => z.array(item).catch([]);

export const id = z.string().regex(/^\w+$/);
export const timestamp = z.string().regex(/^\d{1,11}\.\d+$/);
export const nothing = z.unknown();

export const file = z.object({
  id,
  name: words,
  title: words,
  mimetype: words,
  size: lenient(z.number()),
  url_private: words,
});

const leaf = z.object({ type: words, url: words, user_id: words, channel_id: words, name: words, alt_text: words });

/** A block, a table's cell, or anything that they are made of. Their many types keep their words in these few fields. */
export type Piece = z.infer<typeof leaf> & {
  [Field in "text" | "title" | "subtitle" | "body" | "description"]?: string | Piece;
} & { accessory?: Piece; fields: Piece[]; elements: Piece[]; rows: (Piece | undefined)[][] };

const piece: z.ZodType<Piece> = z.lazy(() => {
  const said = lenient(z.string().or(piece));
  const texts = { text: said, title: said, subtitle: said, body: said, description: said };
  const rows = some(z.array(lenient(piece)));
  return leaf.extend({ ...texts, accessory: lenient(piece), fields: blocks, elements: blocks, rows });
});
const blocks = some(piece);

const attachment = z.object({
  pretext: words,
  title: words,
  title_link: words,
  text: words,
  fields: some(z.object({ title: words, value: lenient(z.string().or(z.number())) })),
  footer: words,
  fallback: words,
  author_name: words,
  is_msg_unfurl: flag,
  files: some(file),
  blocks,
  message_blocks: some(z.object({ message: z.object({ blocks }) })),
});
export type Attached = z.infer<typeof attachment>;

export const message = z.object({
  ts: timestamp,
  thread_ts: lenient(timestamp),
  subtype: words,
  text: z.string().catch(""),
  user: lenient(id),
  parent_user_id: words,
  bot_id: words,
  username: words,
  bot_profile: lenient(z.object({ name: words })),
  edited: lenient(z.object({ user: lenient(id), ts: timestamp })),
  reply_count: lenient(z.number()),
  latest_reply: lenient(timestamp),
  files: some(file),
  attachments: some(attachment),
  blocks,
  metadata: lenient(z.object({ event_payload: z.object({ effect: z.string(), part: z.coerce.number() }) })),
});
export type Message = z.infer<typeof message>;

export const messages = z.object({ messages: z.array(message) });

export const change = z.object({ ts: timestamp, message: message.optional(), previous_message: lenient(message) });
export type Change = z.infer<typeof change>;

export const user = z.object({
  id,
  team_id: words,
  name: words,
  real_name: words,
  tz: words,
  profile: lenient(z.object({ display_name: words })),
  enterprise_user: lenient(z.object({ teams: some(z.string()) })),
  deleted: flag,
  is_bot: flag,
  is_restricted: flag,
  is_ultra_restricted: flag,
  is_stranger: flag,
});
export type User = z.infer<typeof user>;

export const conversation = z.object({
  name: words,
  is_member: flag,
  is_archived: flag,
  is_private: flag,
  is_mpim: flag,
  is_shared: flag,
  is_ext_shared: flag,
  is_pending_ext_shared: flag,
});
export type Conversation = z.infer<typeof conversation>;

export const command = z.object({
  command: z.string(),
  text: z.string(),
  user_id: id,
  channel_id: id,
  trigger_id: z.string(),
});
export type Command = z.infer<typeof command>;

export const press = z.object({
  user: z.object({ id }),
  channel: z.object({ id }),
  message,
  actions: z.tuple([z.object({ value: z.string(), action_ts: timestamp })]),
});
export type Press = z.infer<typeof press>;
