import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { readText, withFile } from "../../core/terminal/files.ts";
import { print, printSource, report, table } from "../../core/terminal/output.ts";
import { DAY_MS, fromNow } from "../../core/time.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { countAttempts } from "./counts.ts";
import { getWorkflow, listWorkflows, removeWorkflow, saveWorkflow } from "./workflows.ts";

export function register(program: Command, { runOnStore, runOnServices }: Terminal): void {
  const workflow = program
    .command("workflow")
    .description("see and add workflows")
    .examples("heddle workflow show issue-to-pr > ours.yml", "heddle workflow add ours.yml");
  workflow
    .command("list", { isDefault: true })
    .description("list the workflows")
    .json()
    .examples("heddle workflow list --json")
    .action(async (options: Json) => {
      const workflows = await runOnStore(({ services }) => listWorkflows(services.store.db));
      const rows = workflows.map(({ name, stages, result, author }) => [
        name,
        stages.map((stage) => stage.name).join(", "),
        result,
        author ?? "built in",
      ]);
      report(options, workflows, table([["NAME", "STAGES", "RESULT", "BY"], ...rows]));
    });
  workflow
    .command("show")
    .description("print a workflow's file")
    .argument("<name>")
    .examples("heddle workflow show issue-to-pr")
    .action((name: string) =>
      runOnStore(async ({ services }) => printSource((await getWorkflow(services.store.db, name)).source)),
    );
  workflow
    .command("add")
    .description("add a workflow, or replace the one of its name")
    .argument("<file>", "or - for standard input")
    .examples("heddle workflow add ours.yml")
    .action(async (path: string) => {
      const source = await readText(path);
      const { name } = await runOnServices(({ services, caller }) =>
        withFile(path, () => saveWorkflow(services, source, caller.actor)),
      );
      print(`${name} is saved. Say "run workflow ${name}" to Heddle to run it.`);
    });
  workflow
    .command("remove")
    .description("remove a workflow that was added; a built-in one of its name comes back")
    .argument("<name>")
    .examples("heddle workflow remove ours")
    .action((name: string) =>
      runOnServices(async ({ services, caller }) => {
        await removeWorkflow(services, name, caller.actor);
        print(`${name} is removed.`);
      }),
    );
  program
    .commandsGroup("See what it did:")
    .command("ahead")
    .description("count the fixes that Heddle tried unasked, and those taken up")
    .json()
    .examples("heddle ahead", "heddle ahead --json")
    .action((options: Json) =>
      runOnStore(async ({ services }) => {
        const { db } = services.store;
        const [last30Days, ever] = [await countAttempts(db, fromNow(-30 * DAY_MS)), await countAttempts(db)];
        const rows = Object.entries({ "last 30 days": last30Days, ever }).map(([period, counts]) => [
          period,
          counts.made,
          counts.offered,
          counts.takenUp,
        ]);
        report(options, { last30Days, ever }, table([["ATTEMPTS", "MADE", "OFFERED", "TAKEN UP"], ...rows]));
      }),
    );
}
