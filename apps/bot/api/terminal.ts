import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { machineFaultOf } from "../../../core/errors/machine.ts";

/** How `heddle chat` on this machine finds the server. The token dies with the server's process. */
export type Connection = { url: string; token: string };

const pathOf = (home: string) => join(home, "terminal.json");

export const readConnection = (home: string): Connection | undefined =>
  existsSync(pathOf(home)) ? (JSON.parse(readFileSync(pathOf(home), "utf8")) as Connection) : undefined;

/** Returns a function that withdraws it. */
export function offerConnection(home: string, { url, token }: Connection): () => void {
  const draft = `${pathOf(home)}.${process.pid}`;
  const local = url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:");
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify({ url: local, token }), { mode: 0o600 });
    renameSync(draft, pathOf(home));
  } catch (error) {
    // On a full disk the server must still start, to take Events and to say what is wrong.
    if (!machineFaultOf(error)) throw error;
    console.error(`${pathOf(home)} could not be written, so \`heddle chat\` needs a token until the next start.`);
    rmSync(draft, { force: true });
  }
  return () => {
    if (readConnection(home)?.token === token) rmSync(pathOf(home));
  };
}
