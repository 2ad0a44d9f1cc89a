import { pathToFileURL } from "node:url";
import { getRequestListener } from "@hono/node-server";
import type { Additions, Plugin, Channel as PluginChannel, Provider } from "heddle/plugin";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { resolve } from "import-meta-resolve";
import { z } from "zod";
import type { Channel, ChannelHost } from "../../core/channels/channel.ts";
import { type Environment, SettingError } from "../../core/config/settings.ts";
import { messageOf } from "../../core/plugins/calls.ts";
import { receiverOf, toChannel } from "../../core/plugins/channel.ts";
import { type OutsideTool, toOutsideTool } from "../../core/plugins/tools.ts";
import { CHANNELS } from "./channels/index.ts";

const MAX_BODY_BYTES = 2 * 1024 * 1024;

/** These begin the ids of actors and Events that are not a plugin's to make. */
const RESERVED = [...CHANNELS.map(({ name }) => name), "cli", "sensor", "schedule", "effect"];

const fn = z.custom((value) => typeof value === "function", "expected a function");
const named = (item: z.ZodType) =>
  z.record(z.string().regex(/^[a-z][a-z\d_]{0,39}$/), item, "use up to 40 lower-case letters, digits and underscores");

const additions = z
  .strictObject({
    tools: named(
      z.object({
        description: z.string().min(1),
        parameters: z.object({ type: z.literal("object") }),
        readOnly: z.boolean().optional(),
        run: fn,
      }),
    ),
    channels: named(z.object({ webhook: fn.optional(), listen: fn.optional(), trusts: fn, send: fn })),
    providers: named(z.object({ complete: fn })),
  })
  .partial();

type Plugins = {
  tools: Map<string, OutsideTool>;
  channels: Map<string, PluginChannel>;
  providers: Map<string, Provider>;
};

/** Throws a `SettingError` that names the plugin at fault. */
export async function loadPlugins(env: Environment): Promise<Plugins> {
  const plugins: Plugins = { tools: new Map(), channels: new Map(), providers: new Map() };
  for (const specifier of new Set(
    env.HEDDLE_PLUGINS?.split(",")
      .map((each) => each.trim())
      .filter(Boolean),
  )) {
    try {
      const { tools = {}, channels = {}, providers = {} } = await load(specifier, env);
      for (const [name, tool] of Object.entries(tools)) add(plugins.tools, "tool", name, toOutsideTool(name, tool));
      for (const [name, channel] of Object.entries(channels)) add(plugins.channels, "Channel", name, channel, RESERVED);
      for (const [name, provider] of Object.entries(providers)) add(plugins.providers, "provider", name, provider);
    } catch (error) {
      throw new SettingError(`HEDDLE_PLUGINS names ${specifier}, which cannot be used: ${messageOf(error)}`);
    }
  }
  return plugins;
}

function add<Item>(to: Map<string, Item>, what: string, name: string, item: Item, reserved: string[] = []): void {
  if (to.has(name) || reserved.includes(name)) throw new Error(`the ${what} name "${name}" is taken.`);
  to.set(name, item);
}

/** A package is looked for from the current folder, where `.env` is, and not from Heddle's own. */
async function load(specifier: string, settings: Environment): Promise<Additions> {
  const url = resolve(specifier, pathToFileURL(`${process.cwd()}/`).href);
  const { default: plugin } = (await import(url)) as { default?: Plugin };
  if (typeof plugin !== "function") throw new Error("its default export is not a function.");
  const given = await plugin({ settings });
  const { error } = additions.safeParse(given);
  if (error) throw new Error(`what it returns does not fit.\n${z.prettifyError(error)}`);
  // Not the parsed copy, whose methods would have lost their objects.
  return given;
}

export function createPluginChannel(name: string, plugin: PluginChannel, host: ChannelHost): Channel {
  const webhook = plugin.webhook?.bind(plugin);
  if (!webhook) return toChannel(name, plugin, host, {});
  const app = new Hono()
    .use(
      bodyLimit({
        maxSize: MAX_BODY_BYTES,
        onError: (http) => http.text("A body may take 2 MiB.\n", 413, { connection: "close" }),
      }),
    )
    .post("*", (http) => webhook(http.req.raw, receiverOf(name, host)))
    .onError((err, http) => {
      host.log.error({ err }, "A plugin's webhook failed");
      return http.text("Something went wrong. See the log.\n", 500);
    });
  return toChannel(name, plugin, host, {
    [`/channels/${name}`]: getRequestListener(app.fetch, { overrideGlobalObjects: false }),
  });
}
