import { AsyncLocalStorage } from "node:async_hooks";
import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { HOUR_MS } from "../time.ts";
import { Prisma, PrismaClient } from "./generated/client.ts";
import { storable } from "./storable.ts";

const lent = new AsyncLocalStorage<{ query: Call }>();

/** Prisma's transactions run on a lent connection, whose lender begins and ends them. */
class Adapter extends PrismaPg {
  override async connect() {
    const adapter = await super.connect();
    const nothing = async () => {};
    const begin = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (level) => {
      const client = lent.getStore();
      if (!client) return begin(level);
      const own = { client, options: { usePhantomQuery: true }, commit: nothing, rollback: nothing };
      return Object.setPrototypeOf(own, adapter) as ReturnType<typeof begin>;
    };
    return adapter;
  }
}

export function createPrisma(pool: pg.Pool) {
  // The connection limits each wait.
  const transactionOptions = { maxWait: HOUR_MS, timeout: HOUR_MS };
  return new PrismaClient({ adapter: new Adapter(pool), transactionOptions, errorFormat: "minimal" }).$extends({
    query: {
      $allOperations: ({ args, query }): Promise<unknown> =>
        query(args instanceof Prisma.Sql ? Prisma.sql(args.strings, ...storable(args.values)) : storable(args)),
    },
  });
}

type Client = ReturnType<typeof createPrisma>;

export type Models = Omit<Client, "$connect" | "$disconnect" | "$extends" | "$transaction" | "$on" | "$use">;

type Call = (...args: unknown[]) => unknown;

/** Prisma within a connection's open transaction, for as long as `open` gives it. It costs nothing until it is first used. */
export function modelsOn(prisma: Client, open: () => pg.PoolClient, over: Promise<void>): Models {
  let joined: Promise<Record<string, Call & Record<string, Call>>> | undefined;
  // Asked for each statement: one that came after the end would commit alone, or in another's transaction.
  const connection = { query: (...args: unknown[]) => open().query(...(args as [pg.QueryConfig])) };
  const join = () =>
    (joined ??= new Promise((resolve, reject) => {
      const hold = (models: unknown) => Promise.resolve(resolve(models as never)).then(() => over);
      lent.run(connection, () => prisma.$transaction(hold)).catch(reject);
    }));
  const later =
    (name: string, operation?: string): Call =>
    async (...args) => {
      open();
      const models = await join();
      return operation ? models[name]?.[operation]?.(...args) : models[name]?.(...args);
    };
  return new Proxy({} as Models, {
    get(_, name) {
      if (typeof name !== "string" || !(name in prisma)) return undefined;
      return name.startsWith("$") ? later(name) : new Proxy({}, { get: (_, each: string) => later(name, each) });
    },
  });
}

/** The conditions that are given, joined by AND. With none, it is true. */
export const allOf = (...conditions: (Prisma.Sql | false | "" | undefined)[]): Prisma.Sql =>
  Prisma.join([Prisma.sql`true`, ...conditions.filter(Boolean)], " AND ");
