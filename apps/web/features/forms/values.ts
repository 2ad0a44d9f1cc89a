import type { Options } from "@/ui/index.ts";
import { type NumberKind, readNumber } from "../../../../policies/numbers.ts";

export type Values = Record<string, unknown>;

export type Field = {
  /** With dots between, where the value lies within another. */
  key: string;
  label: string;
  /** `some` is a list that the policy writes as a bare value when it has only one. */
  kind: NumberKind | "switch" | "text" | "long" | "date" | "time" | "select" | "list" | "some";
  help?: string;
  /** What a select offers, or a list suggests. */
  options?: Options;
  placeholder?: string;
  required?: boolean;
  /** Takes half a row. */
  half?: boolean;
  /** Of a list whose entries may hold commas. */
  hasCommas?: boolean;
  /** What is saved when it is emptied, if that is not to leave it out. */
  none?: unknown;
};

const ofKind =
  (kind: Field["kind"]) =>
  (key: string, label: string, more?: Partial<Field>): Field => ({ key, label, kind, ...more });

export const field = {
  switch: ofKind("switch"),
  whole: ofKind("whole"),
  dollars: ofKind("dollars"),
  decimal: ofKind("decimal"),
  text: ofKind("text"),
  long: ofKind("long"),
  date: ofKind("date"),
  time: ofKind("time"),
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

export const isNumber = (kind: Field["kind"]): kind is NumberKind => ["whole", "dollars", "decimal"].includes(kind);

/** The number that was typed in a field for one, or what is wrong with it. */
export const numberIn = ({ kind }: Field, typed: unknown): number | string | undefined =>
  isNumber(kind) && typeof typed === "string" && typed.trim() ? readNumber(typed, kind) : undefined;

/** What was typed, as it is to be saved. An empty field is no value, and a number that cannot be read stays text. */
export function settled(field: Field, typed: unknown): unknown {
  const value = typeof typed === "string" ? typed.trim() : typed;
  if (value === "" || (Array.isArray(value) && value.length === 0)) return field.none;
  const number = numberIn(field, value);
  if (typeof number === "number") return number;
  return field.kind === "some" && Array.isArray(value) && value.length === 1 ? value[0] : value;
}
