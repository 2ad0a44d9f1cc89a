import { tryJson } from "../../json.ts";
import type { ToolCall, ToolSpec } from "../model.ts";
import { fitKey, fitName } from "./fit-tools.ts";
import { readSchema, type Schema } from "./schemas.ts";

/** Some models write a name as their chat template shows it, or run on into the template's next token. */
const AROUND_NAME = /^(?:functions|default_api|tools?)[.:]|<\|.*$/gs;

/** The call as it was meant, where its tool's schema leaves no doubt: a list sent as a string is a list. */
export function readCall(call: ToolCall, tools: ToolSpec[]): ToolCall {
  const names = [call.name, call.name.replace(AROUND_NAME, "").trim()];
  const [tool] = names.flatMap((written) => tools.filter(({ name }) => fitName(name) === written));
  const given = tryJson(call.args);
  if (!tool || given === undefined) return { ...call, name: tool?.name ?? call.name };
  const meant = asMeant(given, readSchema(tool.parameters));
  return { id: call.id, name: tool.name, args: meant === given ? call.args : JSON.stringify(meant) };
}

function typesOf(value: unknown): (string | undefined)[] {
  if (Array.isArray(value)) return ["array"];
  if (Number.isInteger(value)) return Number.isSafeInteger(value) ? ["integer", "number"] : [];
  return [value === null ? "null" : typeof value];
}

/** The same value where nothing changes. It goes no deeper than the schema does. */
function asMeant(value: unknown, schema: Schema): unknown {
  const choices = schema.anyOf ?? [schema];
  const fitting = (each: unknown) => choices.filter(({ type }) => !type || typesOf(each).includes(type));
  const fits = fitting(value);
  if (typeof value === "string" && fits.length === 0) {
    const inside = tryJson(value.replace(/^(?:True|False)$/, (word) => word.toLowerCase()));
    return inside !== undefined && fitting(inside).length > 0 ? asMeant(inside, schema) : value;
  }
  if (typeof value !== "object" || value === null || fits.some(({ type }) => !type)) return value;
  const named = fits.flatMap(({ properties = {} }) => Object.entries(properties));
  const entries = Object.entries(value as Record<string, unknown>);
  const meant = entries.map(([written, part]) => {
    const known = named.filter(([key]) => key === written || fitKey(key) === written);
    const parts = Array.isArray(value) ? fits.flatMap(({ items }) => items ?? []) : known.map(([, each]) => each);
    const anyOf = parts.flatMap((each) => each.anyOf ?? each);
    return [known[0]?.[0] ?? written, anyOf.length > 0 ? asMeant(part, { anyOf }) : part] as const;
  });
  if (meant.every(([key, part], at) => key === entries[at]?.[0] && part === entries[at][1])) return value;
  return Array.isArray(value) ? meant.map(([, part]) => part) : Object.fromEntries(meant);
}
