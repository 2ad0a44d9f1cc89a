import type { Command, Json } from "../../../core/terminal/command.ts";
import { report } from "../../../core/terminal/output.ts";
import type { Wanted } from "../tenants/create.ts";

export function register(program: Command): void {
  const example = "heddle tenant create acme --postgres postgresql://operator@localhost/postgres";
  program
    .command("tenant")
    .description("host several teams, each with an installation of its own")
    .examples(example, "heddle --tenant acme start")
    .command("create")
    .description("make a tenant's database, role, secret and settings")
    .argument("<name>")
    .requiredOption("--postgres <url>", "as a role that may create roles and databases; it is not kept")
    .option("--redis <url>", "a Redis for its queues (default: its own database)")
    .option("--port <number>", "(default: the first that is free from 3001)")
    .option("--public-url <url>", "where others reach it, on a host of its own")
    .option("--admins <accounts>", "such as github:ada,slack:U0ADA")
    .json()
    .examples(example, `${example} --public-url https://acme.example.com --admins github:ada`)
    .action(async (name: string, options: Wanted & Json) => {
      const made = await (await import("../tenants/create.ts")).createTenant(name, options);
      const lines = [
        `Made the tenant ${name}.`,
        `  Settings  ${made.settings}`,
        `  Data      ${made.home}`,
        `  Database  ${made.database}, closed to other tenants' roles`,
        `  Console   ${made.url}${options.publicUrl ? `, which your proxy must pass to port ${made.port}` : ""}`,
        "",
        "Start it, and open the link that it prints:",
        `  heddle --tenant ${name} start`,
      ];
      report(options, made, lines.join("\n"));
    });
}
