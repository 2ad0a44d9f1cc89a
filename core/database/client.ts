import { PrismaPg } from "@prisma/adapter-pg";
import type { Log } from "../logs/log.ts";
import { Prisma, PrismaClient } from "./generated/client.ts";
import { storable } from "./storable.ts";

export function connect(databaseUrl: string, log: Log) {
  const onError = (err: Error) => log.warn({ err }, "Lost a database connection");
  const adapter = new PrismaPg(
    {
      connectionString: databaseUrl,
      max: 10,
      connectionTimeoutMillis: 5000,
      // A process that freezes in mid-transaction must not keep its locks for longer than its leases.
      options: "-c timezone=UTC -c idle_in_transaction_session_timeout=8s",
    },
    { onPoolError: onError, onConnectionError: onError },
  );
  return new PrismaClient({ adapter, transactionOptions: { maxWait: 8000, timeout: 30_000 } }).$extends({
    query: {
      $allOperations: ({ args, query }): Promise<unknown> =>
        query(args instanceof Prisma.Sql ? Prisma.sql(args.strings, ...storable(args.values)) : storable(args)),
    },
  });
}

export type Client = ReturnType<typeof connect>;

/** The client, in or out of a transaction. */
export type Db = Omit<Client, "$connect" | "$disconnect" | "$extends" | "$transaction" | "$on" | "$use">;
