import type { Command } from "commander";
import { terminalActor } from "../../../core/people/actors.ts";
import { readText, withFile } from "../../../core/terminal/files.ts";
import { examples, JSON_FLAG, type Json } from "../../../core/terminal/options.ts";
import { print, printSource, report, table } from "../../../core/terminal/output.ts";
import { getWorkflow, listWorkflows, removeWorkflow, saveWorkflow } from "../../../features/workflows/workflows.ts";
import { runOnServices, withStore } from "./database.ts";

export function register(program: Command): void {
  const workflow = program
    .command("workflow")
    .description("see and add workflows")
    .addHelpText("after", examples("heddle workflow show issue-to-pr > ours.yml", "heddle workflow add ours.yml"));
  workflow
    .command("list", { isDefault: true })
    .description("list the workflows")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle workflow list --json"))
    .action(list);
  workflow
    .command("show")
    .description("print a workflow's file")
    .argument("<name>")
    .addHelpText("after", examples("heddle workflow show issue-to-pr"))
    .action((name: string) => withStore(async ({ db }) => printSource((await getWorkflow(db, name)).source)));
  workflow
    .command("add")
    .description("add a workflow, or replace the one of its name")
    .argument("<file>", "or - for standard input")
    .addHelpText("after", examples("heddle workflow add ours.yml"))
    .action(add);
  workflow
    .command("remove")
    .description("remove a workflow that was added; a built-in one of its name comes back")
    .argument("<name>")
    .addHelpText("after", examples("heddle workflow remove ours"))
    .action((name: string) =>
      runOnServices(async ({ services }) => {
        await removeWorkflow(services, name, terminalActor());
        print(`${name} is removed.`);
      }),
    );
}

const list = (options: Json) =>
  withStore(async ({ db }) => {
    const workflows = await listWorkflows(db);
    const rows = workflows.map(({ name, stages, result, author }) => [
      name,
      stages.map((stage) => stage.name).join(", "),
      result,
      author ?? "built in",
    ]);
    report(options, workflows, table([["NAME", "STAGES", "RESULT", "BY"], ...rows]));
  });

async function add(path: string): Promise<void> {
  const source = await readText(path);
  await runOnServices(async ({ services }) => {
    const { name } = await withFile(path, () => saveWorkflow(services, source, terminalActor()));
    print(`${name} is saved. Say "run workflow ${name}" to Heddle to run it.`);
  });
}
