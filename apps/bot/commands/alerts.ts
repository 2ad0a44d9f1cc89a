import type { Command } from "commander";
import { terminalActor } from "../../../core/people/actors.ts";
import { createRedact } from "../../../core/secrets/redact.ts";
import { paragraphs } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import type { Alert } from "../../../features/alerts/alerts.ts";
import { acknowledgeAlert, listAlerts } from "../../../features/alerts/alerts.ts";
import { loadEnvironment } from "../settings.ts";
import { withStore } from "./database.ts";
import { examples, JSON_FLAG, type Json } from "./options.ts";
import { indented, report } from "./output.ts";

const MAX_ALERTS = 200;

export function register(program: Command): void {
  const alerts = program
    .command("alerts")
    .description("list and acknowledge Alerts")
    .addHelpText("after", examples("heddle alerts", "heddle alerts acknowledge alr_0k3f9x2m7q1ab"));
  alerts
    .command("list", { isDefault: true })
    .description(`list the Alerts that have not closed, the last seen first, ${MAX_ALERTS} at most`)
    .option("--all", "closed ones too")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle alerts list --all --json"))
    .action(list);
  alerts
    .command("acknowledge")
    .description("say that an Alert is in hand; it still closes by itself")
    .argument("<id>")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle alerts acknowledge alr_0k3f9x2m7q1ab"))
    .action((id: string, options: Json) =>
      withStore(async (store) => {
        const alert = await acknowledgeAlert(store, id, terminalActor());
        report(options, shown(alert), `${id} is ${alert.state}.`);
      }),
    );
}

const list = (options: Json & { all?: boolean }) =>
  withStore(async ({ db }) => {
    const rows = await listAlerts(db, { states: options.all ? undefined : ["open", "acknowledged"], take: MAX_ALERTS });
    const alerts = rows.map(shown);
    report(options, alerts, paragraphs(...alerts.map(describe)) || `There is no ${options.all ? "" : "open "}Alert.`);
  });

function shown({ key: _key, checked: _checked, told: _told, posted: _posted, ...alert }: Alert) {
  return { ...alert, evidence: createRedact(loadEnvironment())(alert.evidence) };
}

function describe({ id, title, state, acknowledgedBy, count, openedAt, evidence, actions }: ReturnType<typeof shown>) {
  const by = state === "acknowledged" ? ` by ${acknowledgedBy}` : "";
  const details = [
    `Opened ${showTime(openedAt)}${count > 1 ? `, raised ${count} times in all` : ""}.`,
    evidence,
    ...actions.slice(-3).map(({ at, text }) => `${showTime(new Date(at))}: ${text}`),
  ];
  return `${id}  ${title} (${state}${by})\n${indented(details.join("\n"))}`;
}
