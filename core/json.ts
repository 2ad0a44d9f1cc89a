import { Refusal } from "../policies/refusal.ts";

const MAX_DEPTH = 64;
const MAX_VALUES = 50_000;

/** Parsed JSON that a schema can check, and find fault with, in a moment. */
export function withinLimits<Json>(json: Json): Json {
  let values = 0;
  function visit(value: unknown, depth: number): void {
    if (++values > MAX_VALUES) throw new Refusal("invalid", `The JSON has more than ${MAX_VALUES} values.`);
    if (typeof value !== "object" || value === null) return;
    if (depth === MAX_DEPTH) throw new Refusal("invalid", `The JSON is nested more than ${MAX_DEPTH} deep.`);
    for (const each of Object.values(value)) visit(each, depth + 1);
  }
  visit(json, 0);
  return json;
}

/** Undefined where it is not JSON. */
export function tryJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}
