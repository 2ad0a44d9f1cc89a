import { closest } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter } from "yaml";
import { z } from "zod";
import { Refusal } from "./refusal.ts";
import { readYaml } from "./yaml.ts";

const MAX_LENGTH = 256 * 1024;
const MAX_PROBLEMS = 20;
/** Naming and placing a fault takes time, so only the first are looked at. */
const MAX_FAULTS = 200;
const MAX_WORD_LENGTH = 100;

/** `key` is set where the fault is that key of the map at `path`. */
export type Fault = { path: PropertyKey[]; key?: string; message: string };

export type Problem = { line: number; column: number; message: string };

export class DocumentError extends Refusal {
  constructor(readonly problems: Problem[]) {
    const lines = problems.map(({ line, column, message }) => `line ${line}, column ${column}: ${message}`);
    super("invalid", lines.join("\n"));
  }
}

export const nearest = (word: string, among: string[]): string =>
  closest(word.slice(0, MAX_WORD_LENGTH).toLowerCase(), among);

/** Text as an editor on any system saved it, or as a web page gave it, with no-break spaces where YAML needs plain ones. */
export const tidy = (source: string): string =>
  source
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \u00a0-]+|:\u00a0/gm, (spacing) => spacing.replaceAll("\u00a0", " "));

/** YAML that people write, against its schema. Each problem is named by its line and column. */
export function parseDocumentAs<Value>(
  schema: z.ZodType<Value>,
  source: string,
  check?: (value: Value) => Fault[],
  isStored = false,
): Value {
  const whole = (message: string) => new DocumentError([{ line: 1, column: 1, message }]);
  if (source.length > MAX_LENGTH) throw whole(`the file is longer than ${MAX_LENGTH} characters`);
  if (source.includes("\0")) throw whole("this is not UTF-8 text. Save it again as UTF-8");

  const lineCounter = new LineCounter();
  const at = (offset: number, message: string): Problem => {
    const { line, col } = lineCounter.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1), message };
  };
  function fail(offset: number, message: string): never {
    throw new DocumentError([at(offset, message)]);
  }
  const document = readYaml(tidy(source), { onNewLine: lineCounter.addNewLine, fail, isStored });

  // What aliases stand for has been counted already.
  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: -1 }) ?? {};
  } catch (cause) {
    throw whole(`${(cause as Error).message}. Put a value that starts with * in quotes`);
  }
  // In a comment it does no harm.
  if (!isStored && JSON.stringify(data).includes("\uFFFD"))
    throw whole("some of this is not UTF-8 text. Save it again as UTF-8");
  const parsed = schema.safeParse(data, { reportInput: true });
  const faults = parsed.success
    ? (check?.(parsed.data) ?? [])
    : faultsIn(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), parsed.error.issues, []);
  if (parsed.success && faults.length === 0) return parsed.data;
  // A misspelt key also leaves the right one missing, which would only say the same again.
  const misspelt = faults.filter(({ key }) => key);
  const problems = (misspelt.length > 0 ? misspelt : faults)
    .slice(0, MAX_FAULTS)
    .map((fault) => at(offsetOf(document, fault), describe(fault)));
  throw new DocumentError(problems.sort((one, other) => one.line - other.line).slice(0, MAX_PROBLEMS));
}

function describe({ path, message }: Fault): string {
  const name = z.core.toDotPath(path).replace(/\["([\w-]+)"\]/g, ".$1");
  return path.length > 0 ? `${name.replace(/^\./, "")}: ${message}` : message;
}

type Shape = z.core.JSONSchema._JSONSchema;

const faultsIn = (shape: Shape, issues: z.core.$ZodIssue[], base: PropertyKey[]): Fault[] =>
  issues.slice(0, MAX_FAULTS).flatMap((issue) => faultsOf(shape, issue, base));

function faultsOf(shape: Shape, issue: z.core.$ZodIssue, base: PropertyKey[]): Fault[] {
  const path = [...base, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    const valid = keysAt(shape, path);
    return issue.keys.slice(0, MAX_PROBLEMS).map((key) => ({
      path,
      key,
      message: `there is no key "${key}". Did you mean "${nearest(key, valid)}"?`,
    }));
  }
  if (issue.code === "invalid_union") {
    // The branch of the right shape is the one that was meant.
    const fitsShape = (issues: z.core.$ZodIssue[]) =>
      !issues.some(
        ({ code, path: inner, input }) =>
          inner.length === 0 && (code === "invalid_type" || (code === "invalid_value" && typeof input === "object")),
      );
    return faultsIn(shape, issue.errors.find(fitsShape) ?? issue.errors[0] ?? [], path);
  }
  if (issue.input === undefined && issue.code !== "custom") return [{ path, message: "this is missing" }];
  if (issue.input === null) return [{ path, message: "this is empty. Put a value that starts with # in quotes" }];
  if (issue.code === "invalid_value" && issue.values.length > 1) {
    const values = issue.values.map(String);
    const guess = typeof issue.input === "string" ? ` Did you mean "${nearest(issue.input, values)}"?` : "";
    return [{ path, message: `write one of ${values.join(", ")}.${guess}` }];
  }
  return [{ path, message: issue.message.replace(/^Invalid input: /, "") }];
}

function keysAt(schema: Shape | undefined, path: PropertyKey[]): string[] {
  if (typeof schema !== "object") return [];
  if (schema.anyOf) return schema.anyOf.flatMap((branch) => keysAt(branch, path));
  const [step, ...rest] = path;
  if (step === undefined) return Object.keys(schema.properties ?? {});
  const inner = typeof step === "number" ? [schema.items].flat()[0] : schema.properties?.[String(step)];
  return keysAt(inner ?? schema.additionalProperties, rest);
}

/** Of the key or the value at fault, or else of the nearest thing around it. */
function offsetOf(document: Document, { path, key }: Pick<Fault, "path" | "key">): number {
  const node = document.getIn(path, true);
  const keyNode = isMap(node) && node.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)?.key;
  const found = keyNode || node;
  if (isNode(found) && found.range) return found.range[0];
  return path.length > 0 ? offsetOf(document, { path: path.slice(0, -1) }) : 0;
}
