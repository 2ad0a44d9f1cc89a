import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { several } from "../../core/terminal/options.ts";
import { print, report, table } from "../../core/terminal/output.ts";
import { showTime } from "../../core/time.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";

type AddOptions = Json & { repo?: string[]; label?: string[]; owner?: string };

/** A Runner's daemon lives long, and holds none of this. */
const load = async () => (await import("./operations.ts")).runnerOperations;

/** Under `heddle runner`, which is the daemon itself. */
export function addSubcommands(runner: Command, { runOnStore }: Terminal): void {
  runner
    .command("add")
    .description("make a Runner's token, and print it this once")
    .argument("<name>")
    .option("--repo <patterns>", "the repositories that it may serve; * also takes work that has none", several)
    .option("--label <labels>", "by which the policy chooses it", several)
    .option("--owner <account>", "who may work in its folders")
    .json()
    .examples("heddle runner add gpu --repo acme/models --label gpu", "heddle runner add laptop --owner github:ada")
    .action(async (name: string, { repo: repos, label: labels, owner, ...options }: AddOptions, command: Command) => {
      if (!repos && !owner) command.error("Give it --repo, --owner or both, or it would get no work.");
      const made = await runOnStore((await load()).add, { name, repos, labels, owner });
      report(options, made, made.token);
      if (options.json) return;
      console.error(
        "Keep it now: it is not shown again. On the Runner's machine, set it as HEDDLE_RUNNER_TOKEN and run `heddle runner --url URL`.",
      );
    });
  runner
    .command("list")
    .description("list the Runners")
    .json()
    .examples("heddle runner list")
    .action((options: Json) => list(runOnStore, options));
  runner
    .command("revoke")
    .description("disconnect a Runner, and refuse its token from now on")
    .argument("<name>")
    .examples("heddle runner revoke laptop")
    .action(async (name: string) => print(await runOnStore((await load()).revoke, { name })));
}

async function list(runOnStore: Terminal["runOnStore"], options: Json): Promise<void> {
  const { runners } = await runOnStore((await load()).list);
  const rows = runners.map((each) => [
    each.name,
    each.state,
    each.repos.join(","),
    each.labels.join(","),
    each.owner,
    each.folders.join(","),
    each.seenAt ? showTime(each.seenAt) : "never",
    each.seenAt && (each.fault ?? "works"),
  ]);
  const text = table([
    ["NAME", "STATE", "REPOSITORIES", "LABELS", "OWNER", "FOLDERS", "LAST SEEN", "SANDBOX"],
    ...rows,
  ]);
  report(
    options,
    runners,
    rows.length > 0 ? text : "There are no Runners yet. The local one starts when it is first needed.",
  );
}
