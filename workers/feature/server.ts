import type { Part } from "../../core/health/health.ts";
import type { Handler, Upgrade } from "../../core/http/handler.ts";
import type { Call } from "./operation.ts";

/** One server process, as a feature sees it. */
export type Server = Pick<Call, "services" | "settings" | "env" | "secret"> & {
  /** `web` takes webhooks and serves the API and the console; `workers` works off the queues. */
  parts: readonly Exclude<Part, "watchdog">[];
  /** Reaches the supervisor, where there is one. */
  askForRunner?: (server: { url: string; token: string }) => void;
};

/** A feature's part of that process. */
export type Served = {
  /** By the path that each takes everything under, such as `/sensors`. Only `web` serves them. */
  routes?: Record<string, Handler>;
  /** By path. Their sockets are destroyed when the server closes. */
  upgrades?: Record<string, Upgrade>;
  /** Runs once the server listens and before its workers start. What it returns is stopped with them. */
  start?: (url: string) => (() => Promise<unknown>) | undefined;
  /** Runs last, when no work is left that could need it. */
  close?: () => Promise<unknown>;
};
