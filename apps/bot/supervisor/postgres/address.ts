import { join } from "node:path";
import type { Settings } from "../../../../core/config/settings.ts";
import { socketFolderOf } from "../sockets.ts";

export const SUPERUSER = "heddle";
/** Only names the socket: the private server opens no TCP port. */
export const PORT = 5432;

export const postgresSocketFolderOf = (home: string): string => join(socketFolderOf(home), "pg");

/** The outside database, or else the private one, which answers while `heddle start` runs on this home. */
export function databaseUrlOf({ databaseUrl, home }: Pick<Settings, "databaseUrl" | "home">): string {
  return (
    databaseUrl ?? `postgresql://${SUPERUSER}@${encodeURIComponent(postgresSocketFolderOf(home))}:${PORT}/postgres`
  );
}
