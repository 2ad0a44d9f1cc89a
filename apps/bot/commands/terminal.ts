import type { Terminal } from "../../../workers/feature/terminal.ts";

/** Each part is loaded by its first use. */
export const terminal: Terminal = {
  runOnStore: async (...call) => (await import("./database.ts")).runOnStore(...call),
  runOnServices: async (...call) => (await import("./database.ts")).runOnServices(...call),
  async loadSettings() {
    const { loadEnvironment, readSettings } = await import("../settings.ts");
    const env = loadEnvironment();
    return { env, settings: readSettings(env) };
  },
  storedModel: async (env) => (await import("./stored-model.ts")).storedModel(env),
  pluginProviders: async (env) => (await (await import("../plugins.ts")).loadPlugins(env)).providers,
  forgeUrl: async (env) => (await import("../channels/github/settings.ts")).readUrls(env).webUrl,
  visitPull: async (...pull) => (await import("../channels/github/visitor.ts")).visitPull(...pull),
  openSandbox: async (options) => (await import("../../runner/in-process.ts")).openLocalSandbox(options),
  async startLink({ services: { store, log }, settings, connections }, code) {
    const { createChannelHost } = await import("../../../core/channels/host.ts");
    const { openChannel } = await import("../channels/definition.ts");
    const { CHANNELS } = await import("../channels/index.ts");
    for (const chat of CHANNELS.filter(({ accounts }) => !accounts?.isLogin)) {
      const channel = await openChannel(
        chat,
        connections.env,
        createChannelHost(chat.name, settings, store, log),
        store,
      );
      if (channel?.startLink) return channel.startLink(code);
    }
  },
};
