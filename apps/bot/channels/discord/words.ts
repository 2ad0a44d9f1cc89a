import type { APIEmbed, APIUser } from "@discordjs/core";
import { paragraphs } from "../../../../core/text.ts";
import { showTime } from "../../../../core/time.ts";
import type { Self } from "./identity.ts";
import { canView } from "./permissions.ts";
import type { Server } from "./servers.ts";
import { nameOf } from "./threads.ts";

/** Code, an escaped sign, or else a tag: a person, a role, a channel, a time, an emoji or a command. */
const PIECES = /```[^]*?```|``[^]*?``|`[^`]+`|\\[^]|<(@[!&]?|#|t:|a?:\w+:|\/[^<>:]+:)(-?\d{1,20})(?::\w)?>/g;
const QUOTES = /^ *>>> [^]*|^ *> .*/gm;

export type Names = { self: Self; server?: Server; users?: APIUser[] };

/** A bot has a role of its own name, which Discord offers beside the bot when someone begins to type it. */
function isSelf({ self, server }: Names, sign = "", id = ""): boolean {
  if (sign === "@&") return server?.guild.roles.find((role) => role.id === id)?.tags?.bot_id === self.id;
  return sign.startsWith("@") && id === self.id;
}

function spell(names: Names, sign: string, id: string): string {
  const { self, server, users } = names;
  if (isSelf(names, sign, id)) return `@${self.name}`;
  if (sign === "@&") return `@${server?.guild.roles.find((role) => role.id === id)?.name ?? "a role"}`;
  if (sign.startsWith("@")) {
    const user = users?.find((each) => each.id === id);
    return user ? `@${nameOf(user)}` : `<@${id}>`;
  }
  if (sign === "#") {
    // A private channel's name is not for everyone who can see its id.
    const room = server?.rooms.find((each) => each.id === id && canView(server.guild, each, { roles: [] }));
    return `#${room?.name ?? id}`;
  }
  if (sign === "t:") return id.length > 11 ? id : showTime(new Date(Number(id) * 1000));
  return sign.startsWith("/") ? sign.slice(0, -1) : sign.replace(/^a/, "");
}

export const quoted = (text: string): string => text.replace(/^/gm, "> ");

/** As a reader sees it. With `isAsk`, less Heddle's name. */
export function toMarkdown(content: string, names: Names, isAsk = false): string {
  const text = content
    .replace(PIECES, (piece, sign: string | undefined, id: string) => {
      if (!sign) return piece;
      return isAsk && isSelf(names, sign, id) ? "" : spell(names, sign, id);
    })
    .trim();
  return isAsk ? text.replace(/^[,:]\s*/, "") : text;
}

/** A mention in code or in a quotation is none. */
export function mentionsSelf(content: string, names: Names): boolean {
  const spoken = content.replace(PIECES, (piece, sign?: string) => (sign ? piece : "_")).replace(QUOTES, "");
  return [...spoken.matchAll(PIECES)].some(([, sign, id]) => isSelf(names, sign, id));
}

/** A bot's message is often an embed and nothing else. */
export function embedded({ title, description, url, fields = [] }: APIEmbed): string {
  return paragraphs(title, description, ...fields.map(({ name, value }) => `${name}: ${value}`), url);
}
