import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import type { Environment } from "../../core/config/settings.ts";
import { loadEnvironment } from "../bot/settings.ts";
import { approval, loop, memory, review, type Scene, type Stage, setPolicy, task } from "./day.ts";
import { GitHub } from "./github/github.ts";
import { githubRoutes } from "./github/routes.ts";
import { Heddle } from "./heddle.ts";
import { modelRoutes } from "./model/routes.ts";
import { findRealModel, type RealModel, scriptedSettings } from "./model/settings.ts";
import { narration } from "./narration.ts";
import { pageRoutes } from "./pages.ts";
import { slackRoutes } from "./slack/routes.ts";
import { Slack, VISITOR } from "./slack/slack.ts";
import { openBrowser, Terminal } from "./terminal.ts";

export type Options = { open: boolean; scripted?: boolean };

export async function runDemo({ open, scripted }: Options): Promise<void> {
  const real = scripted ? undefined : findRealModel(loadEnvironment());
  // The first reason stands: the visitor's wish, or a failure. What the stop then interrupts is of no interest.
  const stopping = new AbortController();
  const stop = (failure?: unknown) => stopping.abort(failure ?? null);
  const stopped = once(stopping.signal, "abort");
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop());

  const folder = createFolder();
  const { stage, close } = await buildStage(new Heddle(folder, await findFreePort(), stopping));
  const terminal = new Terminal(stage, stop);
  terminal.say(narration.opening(folder, real));
  play(stage, terminal, { open, real, stop }).catch(stop);

  await stopped;
  terminal.close();
  await stage.heddle.stop();
  close();
  if (stopping.signal.reason) throw stopping.signal.reason;
  terminal.say(narration.farewell);
}

function createFolder(): string {
  // Not TMPDIR, which may be too long for a socket, or closed to the user that root lends to PostgreSQL.
  const folder = mkdtempSync("/tmp/heddle-demo-");
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  chmodSync(folder, 0o711);
  return folder;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** With PORT=0, a server that is started again would move away from the links that were printed. */
function findFreePort(): Promise<number> {
  const server = createServer();
  return listen(server).finally(() => server.close());
}

/** One server on loopback is GitHub, Slack and the scripted model. */
async function buildStage(heddle: Heddle) {
  const app = new Hono();
  const listener = getRequestListener(app.fetch);
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => void listener(request, response));
  const url = `http://127.0.0.1:${await listen(server)}`;
  const stage: Stage = { url, heddle, github: new GitHub(url, heddle), slack: new Slack(url, heddle) };
  for (const routes of [githubRoutes, slackRoutes, modelRoutes, pageRoutes]) app.route("/", routes(stage));
  app.notFound((c) => c.text("The demo does not simulate this page.", 404));
  return { stage, close: () => server.close().closeAllConnections() };
}

type Playing = { open: boolean; real?: RealModel; stop: (failure: unknown) => void };

async function play(stage: Stage, terminal: Terminal, { open, real, stop }: Playing): Promise<void> {
  const { url, heddle, github, slack } = stage;
  const start = (model: Environment) =>
    heddle.start({ ...github.settings, ...slack.settings, ...model, HEDDLE_ADMINS: VISITOR });

  await terminal.during("Starting Heddle and its database", start(scriptedSettings(url)));
  await setPolicy(stage);
  // The watchdog looks every five seconds, so this scene plays behind the others.
  const looping = loop(stage);
  looping.catch(stop);
  if (real) {
    // No real model can be counted on to loop, so it takes over only afterwards.
    await terminal.during("Playing the scripted loop", looping);
    await heddle.stop();
    await terminal.during("Starting again with your model", start(real.settings));
  }

  const link = await heddle.signInLink(VISITOR);
  terminal.say(narration.signIn(link));
  if (open) openBrowser(link);
  const scenes: Scene[] = [review, task, memory, () => looping, approval];
  for (const [index, scene] of scenes.entries()) {
    const told = await terminal.during(`Playing scene ${index + 1} of ${scenes.length}`, scene(stage));
    terminal.say(narration.scene(told, heddle.url, index + 1));
    told.sequel?.().then((sequel) => terminal.say(narration.scene(sequel, heddle.url)), stop);
  }
  terminal.say(narration.invitation(real));
  terminal.listen();
}
