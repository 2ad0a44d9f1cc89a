import { z } from "zod";
import type { EventDetails } from "../../core/events/event.ts";
import { hashOf } from "../../core/hash.ts";
import { withinLimits } from "../../core/json.ts";
import { redactShapes } from "../../core/secrets/redact.ts";
import { counted, oneLine } from "../../core/text.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Sensor } from "../../policies/sensors.ts";

/** What a sensor said, as plain text. `identity` is the same in every delivery of it. `isOnce`: it is never news again. */
export type Reading = { identity: string; isOnce?: boolean; text: string; details: EventDetails };

const pairs = z.record(z.string(), z.string()).nullish();
const status = z.enum(["firing", "resolved"]);

const notification = z.object({
  status,
  commonLabels: pairs,
  truncatedAlerts: z.number().optional(),
  alerts: z.array(
    z.object({
      status,
      labels: pairs,
      annotations: pairs,
      startsAt: z.string().optional(),
      generatorURL: z.string().optional(),
    }),
  ),
});

type Alert = z.infer<typeof notification>["alerts"][number];

export function readingOf(format: Sensor["format"], body: Buffer): Reading {
  const { text, json } = parseJson(body);
  if (format === "json") return { identity: hashOf(text), text, details: {} };

  const parsed = notification.safeParse(withinLimits(json));
  if (!parsed.success) {
    const faults = z.prettifyError(parsed.error).slice(0, 1000);
    throw new Refusal("invalid", `This is not what Alertmanager sends.\n${faults}`);
  }
  const { alerts, commonLabels, truncatedAlerts } = parsed.data;
  return {
    // A cluster's members may each send a notification, with their own addresses and values in it.
    identity: hashOf(alerts.map((alert) => hashOf([alert.status, alert.labels, alert.startsAt])).sort()),
    text: [
      ...alerts.map(showAlert),
      ...(truncatedAlerts ? [`${counted(truncatedAlerts, "more alert")} not sent`] : []),
    ].join("\n\n"),
    details: { conclusion: parsed.data.status, labels: labelled(commonLabels) },
  };
}

function parseJson(body: Buffer): { text: string; json: unknown } {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(body).trim();
    return { text, json: JSON.parse(text) };
  } catch (error) {
    throw new Refusal("invalid", `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

const labelled = (labels: Alert["labels"]) => Object.entries(labels ?? {}).map(([name, value]) => `${name}=${value}`);

function showAlert({ status, labels, annotations, startsAt, generatorURL }: Alert): string {
  const { alertname = "An alert", ...others } = labels ?? {};
  return [
    `${status.toUpperCase()}: ${alertname}${startsAt ? `, began ${startsAt}` : ""}`,
    labelled(others).join(" "),
    ...Object.entries(annotations ?? {}).map(([name, value]) => `${name}: ${oneLine(redactShapes(value), 2000)}`),
    generatorURL,
  ]
    .filter(Boolean)
    .join("\n");
}
