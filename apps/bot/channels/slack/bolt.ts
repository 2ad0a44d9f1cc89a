import type { Logger, LogLevel } from "@slack/bolt";

/** Loaded at first use, so that a Heddle without Slack pays nothing for it. */
export const loadBolt = () => import("@slack/bolt");

const nothing = () => {};

/** The SDK's own lines hold whole payloads. Its failures are logged where they are caught. */
export const SILENT: Logger = {
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
  setLevel: nothing,
  setName: nothing,
  getLevel: () => "error" as LogLevel,
};
