import pg from "pg";

/** A server process. Its id alone may pass to another. */
export type Backend = { pid: number; began: string };

/** `unsure`: it waits for the network, or could not be seen. `crowded`: the server is up, and refused to be asked. */
export type Doing = "working" | "nothing" | "unsure" | "crowded";

const TIMEOUT_MS = 5000;

/** The keepalives make the server let go of a client that is gone, with its locks and its slot. */
export const WHO_AM_I = `
  SELECT pid, extract(epoch FROM backend_start)::text AS began, set_config('tcp_keepalives_idle', '15', false),
    set_config('tcp_keepalives_interval', '5', false), set_config('tcp_keepalives_count', '6', false)
  FROM pg_stat_get_activity(pg_backend_pid())`;

const THESE = `
  FROM json_to_recordset($1) AS given (pid int, began text) JOIN pg_stat_activity USING (pid)
  WHERE extract(epoch FROM backend_start)::text = began`;

/** On a connection of its own, since any that is open may be as silent as the one that it asks about. */
async function ask<Row>(connectionString: string | undefined, text: string, backends: Backend[]): Promise<Row[]> {
  const client = new pg.Client({ connectionString }).on("error", () => {});
  const cutOff = setTimeout(() => client.connection.stream.destroy(), TIMEOUT_MS);
  client.once("end", () => clearTimeout(cutOff));
  try {
    await client.connect();
    return (await client.query(text, [JSON.stringify(backends)])).rows as Row[];
  } finally {
    void client.end();
  }
}

/** One that has only just turned idle has an answer on its way. */
export const whatIsItDoing = (connectionString: string | undefined, backend: Backend): Promise<Doing> =>
  ask<{ doing: Doing }>(
    connectionString,
    `SELECT CASE WHEN state LIKE 'idle%' AND state_change < now() - interval '2 s' THEN 'nothing'
      WHEN wait_event_type = 'Client' THEN 'unsure' ELSE 'working' END AS doing ${THESE}`,
    [backend],
  ).then(
    ([row]) => row?.doing ?? "nothing",
    (error: unknown) => (error instanceof pg.DatabaseError ? "crowded" : "unsure"),
  );

/** Frees their locks at once. Where this fails, the server's own limits do so later. */
export async function endBackends(connectionString: string | undefined, backends: Backend[]): Promise<void> {
  if (backends.length > 0)
    await ask(connectionString, `SELECT pg_terminate_backend(pid) ${THESE}`, backends).catch(() => {});
}
