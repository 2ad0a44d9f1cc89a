/** One line that a terminal shows until the next. An empty one clears it, and a pipe gets none. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${text}`);
}

export function withProgress<Result>(text: string, work: () => Promise<Result>): Promise<Result> {
  showProgress(text);
  return work().finally(() => showProgress(""));
}
