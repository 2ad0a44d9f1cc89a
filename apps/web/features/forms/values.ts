import type { Options } from "@/ui/index.ts";

export type Values = Record<string, unknown>;

export type Field = {
  /** With dots between, where the value lies within another. */
  key: string;
  label: string;
  /** `some` is a list that the policy writes as a bare value when it has only one. */
  kind: "switch" | "number" | "text" | "long" | "select" | "list" | "some";
  help?: string;
  /** What a select offers, or a list suggests. */
  options?: Options;
  placeholder?: string;
  required?: boolean;
  /** Takes half a row. */
  half?: boolean;
};

const ofKind =
  (kind: Field["kind"]) =>
  (key: string, label: string, more?: Partial<Field>): Field => ({ key, label, kind, ...more });

export const field = {
  switch: ofKind("switch"),
  number: ofKind("number"),
  text: ofKind("text"),
  long: ofKind("long"),
  select: ofKind("select"),
  list: ofKind("list"),
  some: ofKind("some"),
};

export const isValues = (value: unknown): value is Values =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const valueAt = (values: unknown, key: string): unknown =>
  key.split(".").reduce((inner, step) => (isValues(inner) ? inner[step] : undefined), values);

/** `undefined` takes the value out, and with it whatever that leaves empty. */
export function withValue(values: unknown, key: string, value: unknown): Values {
  const [step = "", ...rest] = key.split(".");
  const own = isValues(values) ? values : {};
  const inner = rest.length > 0 ? withValue(own[step], rest.join("."), value) : value;
  const isEmpty = inner === undefined || (isValues(inner) && Object.keys(inner).length === 0);
  const { [step]: _, ...others } = own;
  return isEmpty ? others : { ...own, [step]: inner };
}

/** A draft may hold anything anywhere, and is still to be shown. */
export const textOf = (value: unknown): string =>
  typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);

export const listOf = (value: unknown): string[] => [value ?? []].flat().map(textOf);

/** What was typed, as it is to be saved. An empty field is no value. */
export function settled({ kind }: Field, typed: unknown): unknown {
  const value = typeof typed === "string" ? typed.trim() : typed;
  if (value === "" || (Array.isArray(value) && value.length === 0)) return undefined;
  if (kind === "number") return Number.isNaN(Number(value)) ? undefined : Number(value);
  return kind === "some" && Array.isArray(value) && value.length === 1 ? value[0] : value;
}
