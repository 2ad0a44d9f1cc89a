import { readFileSync, statSync } from "node:fs";
import { parse } from "dotenv";
import { SettingError } from "./settings.ts";
import { envFileOf } from "./tenants.ts";

/** Bare values that dotenv would cut short: a key pasted over many lines, and a password with `#` in it. */
const NEEDS_QUOTES =
  /^([ \t]*(?:export +)?\w+[ \t]*=[ \t]*)(-----BEGIN [^"'#]*?-----END [A-Z ]+-----|[^\s"'`#][^\s'#]*#[^\s']*(?!\S))/gm;

/** Whatever stands before it, a line on which a setting's name is given a value. */
const ASSIGNMENT = /^[^#=]*?(?<![\w.-])([A-Z\d]+_[A-Z\d_]+|HOST|PORT)\s*=\s*(.?)/;

/** The tenant's, or else that of the current folder. */
export const envFile = (): string => (process.env.HEDDLE_TENANT ? envFileOf(process.env.HEDDLE_TENANT) : ".env");

/** A folder named `.env` is a Python environment. */
export function readEnvFile(path = envFile()): Record<string, string> {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ? parseEnvFile(readFileSync(path, "utf8")) : {};
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
    throw new SettingError(`${path} cannot be read by this user. Run this as the user who runs Heddle.`);
  }
}

/** Refuses what dotenv would skip or misread in silence. No message quotes a value, which may be a secret. */
function parseEnvFile(saved: string): Record<string, string> {
  if (saved.includes("\0")) {
    throw new SettingError(
      ".env is in UTF-16, as Windows PowerShell's > writes it. Save it again as UTF-8: " +
        "(Get-Content .env) | Set-Content -Encoding utf8 .env",
    );
  }
  const text = saved.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const values = parse(text.replace(NEEDS_QUOTES, "$1'$2'"));
  const faults = text.split("\n").flatMap((line, index) => {
    const [, name, opening = ""] = ASSIGNMENT.exec(line) ?? [];
    const fault = name && faultOf(values[name], opening);
    return fault ? `.env, line ${index + 1}: ${name} ${fault}` : [];
  });
  if (faults.length > 0) throw new SettingError(faults.join("\n"));
  return values;
}

function faultOf(value: string | undefined, opening: string): string | undefined {
  if (value === undefined) return "is not read. Write NAME=value, and close any quote above it.";
  if (value.includes("\uFFFD")) return "is not UTF-8 text. Save the file again as UTF-8.";
  if (/[“”„‘’]/.test(opening)) return 'is in curly quotes. Write straight ones: "';
  if (/["'`]/.test(opening) && value.startsWith(opening)) return "has a quote that does not close at its end.";
}
