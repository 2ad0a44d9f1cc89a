import { Refusal } from "../../policies/refusal.ts";
import { audit } from "../audit/audit.ts";
import { actorNamed, mismatchKey, pointAt } from "../people/bindings.ts";
import type { Registry } from "../services.ts";
import { changeRights } from "./removal.ts";

/** Gives what a login is named for to the account that has it now. Returns a sentence that says so. */
export function rebind(services: Registry, given: string, by: string): Promise<string> {
  const [name = "", ...bot] = given.toLowerCase().split(/(\[bot\])$/);
  const login = services.parseActor(name) + bot.join("");
  return services.store.transaction((tx) =>
    changeRights(tx, services, by, async () => {
      const { db } = tx;
      const holder = await db.identity.findUnique({ where: { login } });
      if (!holder) throw new Refusal("not_found", `No account has been seen as ${login}. Have it write to me once.`);
      if ((await actorNamed(db, login)) === holder.actor && (await db.binding.count({ where: { login } })) > 0)
        throw new Refusal("conflict", `${login} already stands for the account that has that login.`);
      await pointAt(db, login, holder.actor);
      await audit(db, { kind: "setting", action: "login", subject: login, outcome: `is ${holder.userId}`, actor: by });
      const data = { state: "closed", told: "closed", closedAt: new Date() } as const;
      await db.alert.updateMany({ where: { key: mismatchKey(login), state: { not: "closed" } }, data });
      return `${login} now stands for the account with the id ${holder.userId.split(":")[1]}.`;
    }),
  );
}
