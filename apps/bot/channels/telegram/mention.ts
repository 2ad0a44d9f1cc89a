import { contains, toMarkdown, type Words } from "./entities.ts";
import type { Bot } from "./identity.ts";
import type { Entity } from "./payloads.ts";

export const MENU = [
  { command: "ask", description: "Ask a question, or hand over a task" },
  { command: "status", description: "Show what is under way here" },
  { command: "stop", description: "Stop the work under way here" },
  { command: "mute", description: "Keep quiet here" },
  { command: "unmute", description: "Speak here again" },
  { command: "help", description: "Show what Heddle can do" },
];

/** In a group, any other command that names no bot is taken to be another bot's. */
const OWN_COMMANDS = new Set(["start", "review", ...MENU.map(({ command }) => command)]);
const NOT_SPOKEN = new Set(["code", "pre", "blockquote", "expandable_blockquote"]);

type Setting = {
  isDirect: boolean;
  repliesToBot: boolean;
  /** It comes with a file or a quotation, which can be the whole question. */
  hasMore: boolean;
};

/** The words that address Heddle, without its name. Undefined when they do not address it. */
export function askIn(words: Words, bot: Bot, { isDirect, repliesToBot, hasMore }: Setting): string | undefined {
  const { text, entities = [] } = words;
  const read = ({ offset, length }: Entity) => text.slice(offset + 1, offset + length).toLowerCase();
  const username = bot.username.toLowerCase();
  const asides = entities.filter(({ type }) => NOT_SPOKEN.has(type));
  const spoken = entities.filter((entity) => !asides.some((aside) => contains(aside, entity)));
  const mentions = spoken.filter((entity) =>
    entity.type === "mention" ? read(entity) === username : entity.user?.id === bot.id,
  );
  const without = (...more: Entity[]) => toMarkdown(words, [...mentions, ...more]).replace(/^[,:]\s*/, "");

  const command = spoken.find(({ type, offset }) => type === "bot_command" && offset === 0);
  if (command) {
    const [name = "", target] = read(command).split("@");
    if (target && target !== username) return isDirect ? without() : undefined;
    if (target || isDirect || OWN_COMMANDS.has(name)) return askOfCommand(name, without(command), hasMore);
  }
  return isDirect || repliesToBot || mentions.length > 0 ? without() : undefined;
}

function askOfCommand(name: string, rest: string, hasMore: boolean): string {
  // A tap on the menu, or on Start, sends the command alone.
  if (name === "ask") return rest || hasMore ? rest : "help";
  return name === "start" && !rest ? "help" : `${name} ${rest}`.trim();
}
