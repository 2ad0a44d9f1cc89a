import type { Command } from "commander";
import { ROUTED } from "../../apps/bot/api/index.ts";
import { createProgram } from "../../apps/bot/commands/index.ts";
import { SHARED_METRICS } from "../../apps/bot/metrics-state.ts";
import { metrics } from "../../core/metrics/instruments.ts";
import { code, table } from "./fields.ts";

/** Commander's descriptions are plain text, in which Markdown would take `<name>` for a tag. */
const plain = (text: string) => text.replace(/[<*]/g, "\\$&");

function rowsOf(command: Command, parent: string): string[][] {
  const name = `${parent} ${command.name()}`.trim();
  const usage = command.registeredArguments.map((each) => (each.required ? ` <${each.name()}>` : ` [${each.name()}]`));
  const flags = command.options.map(({ flags, description, argChoices, defaultValue }) => {
    const choices = argChoices ? ` (${argChoices.map(code).join(", ")})` : "";
    const usual = ["string", "number"].includes(typeof defaultValue)
      ? `, by default ${code(String(defaultValue))}`
      : "";
    return flags === "--json" ? code(flags) : `${code(flags)}: ${plain(description)}${choices}${usual}`;
  });
  return [
    [code(name + usage.join("")), plain(command.description()), flags.join("<br>")],
    ...command.commands.flatMap((inner) => rowsOf(inner, name)),
  ];
}

/** The tables of what programs and operators call: commands, routes and metrics. */
export const surfaceTables = async () => ({
  commands: table(["Command", "Does", "Flags"], rowsOf(await createProgram(), "")),
  routes: table(
    ["Route", "Scope", "Does"],
    ROUTED.flatMap(([, { api }]) => (api ? [[code(api.route), code(api.scope), api.summary]] : [])),
  ),
  ownMetrics: table(
    ["Metric", "Labels", "Measures"],
    Object.values(metrics).map((metric) => {
      const { name, labelNames, help } = metric as unknown as { name: string; labelNames: string[]; help: string };
      return [code(name), labelNames.map(code).join(", "), help];
    }),
  ),
  sharedMetrics: table(
    ["Metric", "Measures"],
    Object.entries(SHARED_METRICS).map(([name, help]) => [code(`heddle_${name}`), help]),
  ),
});
