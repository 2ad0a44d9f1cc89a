/** For a process that must go on. Node ends one whose output cannot be written, as when it is a file on a full disk. */
export function ignoreOutputErrors(): void {
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error").on("error", () => {});
}
