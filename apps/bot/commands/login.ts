import { localOrigin } from "../../../core/config/tenants.ts";
import { personOf } from "../../../core/people/accounts.ts";
import { terminalActor } from "../../../core/people/actors.ts";
import { actorNamed } from "../../../core/people/bindings.ts";
import { createSignInLink, PASS_LIFE_MS } from "../../../core/people/passes.ts";
import { levelOf } from "../../../core/rights/levels.ts";
import type { Json } from "../../../core/terminal/command.ts";
import { type Command } from "../../../core/terminal/command.ts";
import { report } from "../../../core/terminal/output.ts";
import { MINUTE_MS } from "../../../core/time.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { readConnection } from "../api/terminal.ts";
import { parseActor } from "../channels/accounts.ts";
import { runOnServices, withStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("login")
    .description("print a one-time link that signs in to the console")
    .argument("[account]", "whom it signs in, at their own level (default: you, as an admin)")
    .option("--revoke", "sign that account out of every browser, and withdraw its links")
    .json()
    .examples("heddle login", "heddle login slack:U0ADA", "heddle login --revoke")
    .action(async (account: string | undefined, options: Json & { revoke?: boolean }) => {
      const actor =
        account === undefined ? terminalActor() : await withStore(({ db }) => actorNamed(db, parseActor(account)));
      await (options.revoke ? revoke(actor, options) : login(actor, options));
    });
}

async function login(actor: string, options: Json): Promise<void> {
  const level =
    actor === terminalActor()
      ? "admin"
      : await runOnServices(async ({ services }) => levelOf(services, await personOf(services.store.db, actor)));
  if (!level) throw new Refusal("not_found", `${actor} has no level. Give one in the console, under Settings, People.`);
  const link = await withStore(({ db }, { publicUrl, home, port, tenant }) =>
    createSignInLink(
      db,
      publicUrl ?? localOrigin(readConnection(home)?.url ?? `http://localhost:${port}`, tenant),
      actor,
    ),
  );
  const text = `This signs in ${actor} (${level}), once, within ${PASS_LIFE_MS.link / MINUTE_MS} minutes:\n  ${link}`;
  report(options, { actor, level, link }, text);
}

async function revoke(actor: string, options: Json): Promise<void> {
  await withStore(({ db }) => db.pass.deleteMany({ where: { actor } }));
  report(options, { actor }, `${actor} is signed out everywhere.`);
}
