import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { SettingError } from "../../../core/config/settings.ts";

/** A socket's path may take 103 bytes on macOS, and the names inside the folder take up to 30. */
const MAX_FOLDER_BYTES = 70;

/** Tells one data folder's processes and sockets from another's. */
export const labelOf = (home: string): string =>
  `heddle-${createHash("sha256").update(home).digest("hex").slice(0, 16)}`;

export function socketFolderOf(home: string): string {
  const folder = join(home, "run");
  // Not TMPDIR, which can be long itself and differs from one shell to the next.
  return Buffer.byteLength(folder) <= MAX_FOLDER_BYTES ? folder : join("/tmp", labelOf(home));
}

/** Others may pass through it, as the database's user must, but cannot list or change it. */
export function ensureSocketFolder(home: string): string {
  const folder = socketFolderOf(home);
  mkdirSync(folder, { recursive: true, mode: 0o711 });
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== process.getuid?.()) {
    throw new SettingError(`${folder} belongs to another user. Start Heddle as that user, or set another HEDDLE_HOME.`);
  }
  chmodSync(folder, 0o711);
  return folder;
}

export function isListening(path: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", () => resolve(false));
  });
}
