import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { type Environment, parseSettings } from "../../core/config/settings.ts";
import { isSame } from "../../core/hash.ts";
import { fieldsOf, NAMES } from "./connections/catalogue.ts";
import { readSettings } from "./settings.ts";

export const settingsSchema = z.object({
  HEDDLE_METRICS_TOKEN: z
    .string()
    .regex(/^[!-~]{16,}$/, "must have 16 characters or more, and no spaces")
    .optional()
    .describe(
      "A bearer token of 16 characters or more, which `/metrics` then asks for. " +
        "Without one, `/metrics` is closed wherever others can reach the server.",
    ),
});

export const METRICS_FIX = "Set HEDDLE_METRICS_TOKEN (openssl rand -hex 32), and send it as a bearer token.";

/** The environment as it was given, and with what the console has stored. */
export type Environments = { given: Environment; env: Environment };

const BY_PROXY = /^(?:forwarded|via|x-forwarded-.+|x-real-ip|.+-(?:client|connecting)-ip)$/;

export const metricsTokenOf = (env: Environment) => parseSettings(settingsSchema, env).HEDDLE_METRICS_TOKEN;

function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(bare) ? ipaddr.process(bare).range() === "loopback" : bare.toLowerCase() === "localhost";
}

/** What in the settings shows that others can reach this server, if anything does. */
export function signOfReach({ given, env }: Environments): string | undefined {
  const { publicUrl, host } = readSettings(given);
  if (publicUrl) return "HEDDLE_PUBLIC_URL is set";
  if (!isLoopback(host)) return `HOST is ${host}`;
  // The console keeps no address, but it stores these only for a service that was given one.
  if (NAMES.flatMap(fieldsOf).some(({ setting, isForWebhooks }) => isForWebhooks && env[setting] !== given[setting]))
    return "webhooks were set up in the console";
}

/** A proxy on this machine may add no header, and still pass on the name by which it was called. */
function signOfProxy({ headers }: IncomingMessage): string | undefined {
  const isLocal = isLoopback((headers.host ?? "localhost").replace(/:\d+$/, ""));
  if (!isLocal || Object.keys(headers).some((name) => BY_PROXY.test(name))) return "this request came through a proxy";
}

/** Gives a function that says why a request may not read `/metrics`, if it may not. */
export function guardMetrics(environments: Environments): (request: IncomingMessage) => string | undefined {
  const token = metricsTokenOf(environments.given);
  return (request) => {
    if (token) {
      const sent = request.headers.authorization?.replace(/^bearer +/i, "") ?? "";
      return isSame(sent, token) ? undefined : "Send HEDDLE_METRICS_TOKEN as a bearer token.";
    }
    const sign = signOfReach(environments) ?? signOfProxy(request);
    return sign && `Others can reach this server (${sign}), so /metrics takes a token. ${METRICS_FIX}`;
  };
}
