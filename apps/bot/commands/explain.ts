import { showCost } from "../../../core/receipts/receipts.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { indented, report, table } from "../../../core/terminal/output.ts";
import { paragraphs } from "../../../core/text.ts";
import { showTime } from "../../../core/time.ts";
import type { ResultOf } from "../../../workers/feature/operation.ts";
import { activity } from "../operations/activity.ts";
import { runOnStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("explain")
    .description("show what became of an Event, and which rule decided")
    .argument("<event>", "its id, or a link to the comment or message")
    .json()
    .examples("heddle explain evt_0k3v9x2m7q1zd", "heddle explain 'https://github.com/acme/api/pull/42#issuecomment-1'")
    .action(async (event: string, options: Json) => {
      const { receipts } = await runOnStore(activity.explain, { event });
      report(options, receipts, paragraphs(...receipts.map(describe)));
    });
}

type Receipt = ResultOf<typeof activity.explain>["receipts"][number];

function describe({ event, reason, result, workers, cost, effects }: Receipt): string {
  const facts = [
    ...(event.url ? [["Link", event.url]] : []),
    ["Decision", reason],
    ["Result", [result.label, result.why].filter(Boolean).join(". ")],
    ...workers.map(({ id, role, state }) => ["Work", `${id} (${role}): ${state}`]),
    ...(cost.calls > 0 ? [["Cost", showCost(cost)]] : []),
    ...effects.map(({ id, kind, state, url, error }) => ["Effect", `${id} (${kind}): ${state} ${error ?? url ?? ""}`]),
  ];
  return `${event.id}: ${event.kind} by ${event.actor}, ${showTime(event.sentAt)}\n${indented(table(facts), "  ")}`;
}
