import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { DocumentError } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";

/** Names the file in whatever is wrong with it: a problem in its text as `FILE:line:column: message`. */
export async function withFile<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  const name = path === "-" ? "<stdin>" : path;
  try {
    return await work();
  } catch (error) {
    if (error instanceof DocumentError) {
      const lines = error.problems.map(({ line, column, message }) => `${name}:${line}:${column}: ${message}`);
      throw new Refusal("invalid", lines.join("\n"));
    }
    const { errno = 0, code } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA")
      throw new Refusal("invalid", `${name}: this is not UTF-8 text. Save it again as UTF-8`);
    const [, cause] = (errno < 0 && getSystemErrorMap().get(errno)) || [];
    throw cause ? new Refusal("invalid", `${name}: ${cause}`) : error;
  }
}

/** `-` is standard input. */
export const readText = (path: string): Promise<string> =>
  withFile(path, async () =>
    new TextDecoder("utf-8", { fatal: true }).decode(await (path === "-" ? buffer(process.stdin) : readFile(path))),
  );
