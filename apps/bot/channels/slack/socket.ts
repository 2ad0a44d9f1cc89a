import { setTimeout } from "node:timers/promises";
import { SettingError } from "../../../../core/config/settings.ts";
import { MINUTE_MS, SECOND_MS } from "../../../../core/time.ts";
import { oneTry } from "./api.ts";
import { loadBolt, SILENT } from "./bolt.ts";
import { translate } from "./errors.ts";
import { take } from "./normalise.ts";
import type { Workspace } from "./workspace.ts";

const START_PATIENCE_MS = 5 * SECOND_MS;
/** Holds the wait between tries to 16 seconds. */
const MAX_BACKOFF_STEPS = 6;

type Envelope = { body: unknown; ack(answer?: object): Promise<void> };

/**
 * Keeps a Socket Mode connection open until the Channel stops, and resolves once it has been tried.
 * Each process has its own: Slack gives every event to one of them.
 */
export async function openSocket(workspace: Workspace, appToken: string): Promise<void> {
  const { background, host } = workspace;
  const { SocketModeReceiver } = await loadBolt();

  async function receive(envelope: Envelope): Promise<void> {
    try {
      await envelope.ack(await take(workspace, envelope.body));
    } catch (err) {
      host.log.error({ err }, "A Slack event was not acknowledged, and is left for Slack to send again");
    }
  }

  async function connect(): Promise<{ closed: Promise<void> }> {
    // The SDK's own reconnection throws where nothing can catch it when the network is down.
    const installerOptions = { clientOptions: oneTry(workspace.api.settings.apiUrl) };
    const { client } = new SocketModeReceiver({
      appToken,
      logger: SILENT,
      autoReconnectEnabled: false,
      installerOptions,
    });
    const close = () => void client.disconnect();
    background.signal.addEventListener("abort", close);
    const release = () => background.signal.removeEventListener("abort", close);
    const closed = new Promise<void>((resolve) => client.once("disconnected", resolve)).then(release);
    client.on("slack_event", (envelope: Envelope) => void receive(envelope));
    await client.start().catch((error: unknown) => {
      release();
      throw translate(error ?? new Error("the socket closed at once"));
    });
    return { closed };
  }

  async function keepOpen(first: ReturnType<typeof connect>): Promise<void> {
    for (let next = first, failures = 0; ; next = connect()) {
      const began = Date.now();
      const err = await next.then(({ closed }) => closed).catch(translate);
      if (background.signal.aborted) return;
      if (err) host.log.warn({ err }, "Could not open Slack's socket");
      // Slack closes a sound connection every few hours, and its successor should not wait.
      failures = Date.now() - began > MINUTE_MS ? 0 : Math.min(failures + 1, MAX_BACKOFF_STEPS);
      if (failures > 0) await background.pause(failures, err);
      if (background.signal.aborted) return;
    }
  }

  const first = connect();
  await Promise.race([first, setTimeout(START_PATIENCE_MS, undefined, { ref: false })]).catch((cause: unknown) => {
    const { isPassing, message } = translate(cause);
    if (isPassing) return;
    throw new SettingError(
      `SLACK_APP_TOKEN is not accepted: make an app-level token with connections:write, and turn Socket Mode on. ${message}`,
    );
  });
  void keepOpen(first);
}
