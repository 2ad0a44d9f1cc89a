import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { indented, report } from "../../core/terminal/output.ts";
import { paragraphs } from "../../core/text.ts";
import { showTime } from "../../core/time.ts";
import type { ResultOf } from "../../workers/feature/operation.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { alertOperations as operations } from "./operations.ts";

const MAX_ALERTS = 200;

export function register(program: Command, { runOnStore }: Terminal): void {
  const alerts = program
    .command("alerts")
    .description("list and acknowledge Alerts")
    .examples("heddle alerts", "heddle alerts acknowledge alr_0k3f9x2m7q1ab");
  alerts
    .command("list", { isDefault: true })
    .description(`list the Alerts that have not closed, the last seen first, ${MAX_ALERTS} at most`)
    .option("--all", "closed ones too")
    .json()
    .examples("heddle alerts list --all --json")
    .action(async ({ all, ...options }: Json & { all?: boolean }) => {
      const { alerts, next } = await runOnStore(operations.list, {
        state: all ? undefined : "unclosed",
        limit: MAX_ALERTS,
      });
      report(
        options,
        alerts,
        paragraphs(
          ...alerts.map(describe),
          next && `Only the ${MAX_ALERTS} last seen are shown. The console has the rest.`,
        ) || `There is no ${all ? "" : "open "}Alert.`,
      );
    });
  alerts
    .command("acknowledge")
    .description("say that an Alert is in hand; it still closes by itself")
    .argument("<id>")
    .json()
    .examples("heddle alerts acknowledge alr_0k3f9x2m7q1ab")
    .action(async (id: string, options: Json) => {
      const alert = await runOnStore(operations.acknowledge, { id });
      report(options, alert, `${id} is ${alert.state}.`);
    });
}

type Alert = ResultOf<typeof operations.get>;

function describe({ id, title, state, acknowledgedBy, count, openedAt, evidence, actions }: Alert) {
  const by = state === "acknowledged" ? ` by ${acknowledgedBy}` : "";
  const details = [
    `Opened ${showTime(openedAt)}${count > 1 ? `, raised ${count} times in all` : ""}.`,
    evidence,
    ...actions.slice(-3).map(({ at, text }) => `${showTime(new Date(at))}: ${text}`),
  ];
  return `${id}  ${title} (${state}${by})\n${indented(details.join("\n"))}`;
}
