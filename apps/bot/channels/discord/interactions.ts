import {
  type APIApplicationCommandInteraction,
  type APIInteraction,
  ApplicationCommandOptionType,
  ApplicationCommandType,
  ApplicationIntegrationType,
  InteractionContextType,
  InteractionType,
  MessageFlags,
  type RESTPutAPIApplicationCommandsJSONBody,
} from "@discordjs/core";
import type { IncomingEvent } from "../../../../core/events/event.ts";
import { clip, paragraphs } from "../../../../core/text.ts";
import type { Connection } from "./connection.ts";
import { filesOf } from "./files.ts";
import { pointingAt, type Reading } from "./messages.ts";
import { actorOf, CHANNEL, directThread, sentOf, timeOf, whereIs } from "./threads.ts";
import { quoted, toMarkdown } from "./words.ts";

const words = (name: string, description: string, required = false) => [
  { type: ApplicationCommandOptionType.String as const, name, description, required },
];

const MENU: RESTPutAPIApplicationCommandsJSONBody = [
  { name: "ask", description: "Ask a question, or hand over a task", options: words("request", "What you need", true) },
  { name: "review", description: "Review a pull request", options: words("pull", "Its link, or acme/api#42", true) },
  { name: "status", description: "Show what is under way here" },
  { name: "stop", description: "Stop the work under way here" },
  { name: "mute", description: "Keep quiet here" },
  { name: "unmute", description: "Speak here again" },
  { name: "help", description: "Show what Heddle can do" },
  { name: "Make an issue", type: ApplicationCommandType.Message },
];

/** Only its sender sees these. A stranger could otherwise have the bot say anything to everyone. */
const RECEIVED = "I have this. If I take your requests here, my answer follows in the chat.";
const SHUT_OUT = "I cannot view this channel, so I did nothing. Give my role View Channel here, or ask me in a DM.";

export function registerCommands({ call }: Connection, appId: string): Promise<unknown> {
  const commands = MENU.map((command) => ({
    ...command,
    integration_types: [ApplicationIntegrationType.GuildInstall],
    contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
  }));
  return call((api) => api.applicationCommands.bulkOverwriteGlobalCommands(appId, commands));
}

type Said = Pick<IncomingEvent, "text" | "details">;

function commandIn(reading: Reading, { data }: APIApplicationCommandInteraction): Said | undefined {
  if (data.type === ApplicationCommandType.ChatInput) {
    const [option] = data.options ?? [];
    const given = option && "value" in option ? toMarkdown(String(option.value), reading) : "";
    return { text: data.name === "ask" ? given : `${data.name} ${given}`.trim() };
  }
  const message = data.type === ApplicationCommandType.Message && data.resolved.messages[data.target_id];
  if (!message) return;
  const { url } = sentOf(whereIs(reading.thread), message.id);
  const files = filesOf(message);
  return {
    text: `Open an issue about this message, with what this conversation adds to it, and link to ${url} there.`,
    details: { ...pointingAt(reading, message), replyTo: undefined, files: files.length > 0 ? files : undefined },
  };
}

/** A press or a command is stored as what its sender said, and only then acknowledged. */
export async function takeInteraction(connection: Connection, interaction: APIInteraction): Promise<void> {
  const { call, host, places, people, identity } = connection;
  const { id, token, guild_id: guild, member } = interaction;
  const [user, channel] = [member?.user ?? interaction.user, interaction.channel?.id];
  if (!user || !channel) return;
  // Discord waits three seconds for this, so one that is replayed after a restart is too late for it.
  const unheard = (err: unknown) => host.log.debug({ err }, "An interaction could not be acknowledged");
  const privately = (content: string) => {
    const flags = MessageFlags.Ephemeral | MessageFlags.SuppressEmbeds;
    return call((api) => api.interactions.reply(id, token, { content, flags, allowed_mentions: { parse: [] } }));
  };

  const spot = guild ? await places.locate(guild, channel) : { thread: directThread(channel, user, timeOf(id)) };
  if (!spot) return privately(SHUT_OUT).catch(unheard);
  const actor = guild && member ? people.meet(guild, user, member.roles) : actorOf(user);
  const event = {
    key: `${CHANNEL}:interaction:${id}`,
    channel: CHANNEL,
    thread: spot.thread,
    actor,
    sentAt: timeOf(id),
  };
  const receive = (said: Said) => host.receive([{ ...event, ...said, kind: "message", ask: said.text }]);

  if (interaction.type === InteractionType.MessageComponent) {
    const replyTo = sentOf({ channel }, interaction.message.id).id;
    await receive({ text: interaction.data.custom_id, details: { pressed: true, replyTo } });
    await call((api) => api.interactions.deferMessageUpdate(id, token)).catch(unheard);
  } else if (interaction.type === InteractionType.ApplicationCommand) {
    const said = commandIn({ ...spot, self: await identity.get() }, interaction);
    if (!said) return;
    await receive(said);
    await privately(paragraphs(clip(quoted(said.text), 1800), RECEIVED)).catch(unheard);
  }
}
