import type { z } from "zod";
import type { Secret } from "../../core/config/secret.ts";
import type { Environment, Settings } from "../../core/config/settings.ts";
import { type Level, reaches } from "../../core/rights/levels.ts";
import { hasScope, type Scope } from "../../core/rights/tokens.ts";
import { redactAll } from "../../core/secrets/redact.ts";
import type { Registry, Services } from "../../core/services.ts";
import { Refusal } from "../../policies/refusal.ts";
import type { Caller } from "./caller.ts";
import { check } from "./input.ts";

/** What an operation is given. The app adds what only its own operations need. */
export interface Call {
  services: Services;
  caller: Caller;
  settings: Settings;
  /** As the process was given it, without the stored settings. */
  env: Environment;
  secret: Secret;
  /** Where this caller reaches Heddle, with no slash at its end. */
  origin: string;
}

/** An operation that asks for no more runs from the terminal even when a plugin, a model or Redis is broken. */
export type StoreCall = Pick<Call, "caller" | "secret"> & {
  services: Registry & Pick<Services, "redact">;
};

/** Its input is the path's parameters, `headers`, and the rest in the query of a GET or else in the body. */
export type Route = {
  route: `${"GET" | "POST" | "PUT" | "DELETE"} /${string}`;
  scope: Scope;
  summary: string;
  status?: 201 | 202;
  /** By lower-case name. */
  headers?: string[];
};

type Spec<Input, Returns> = {
  /** The level that a visitor of the console needs. Without it, an admin's. */
  needs?: Level;
  api?: Route;
  input?: Input;
  /** A schema, whose fields alone are given out; or the media type of a stream. */
  returns?: Returns;
  /** Its result is not redacted: a new token, a document that is saved again as it was read. */
  isVerbatim?: boolean;
  /** Tells a person what happened. An action with no `returns` may return those words instead. */
  says?(this: void, result: z.output<Returns>, input: z.input<Input>): string;
};

export type Operation<Kind = "query" | "action", Input = never, Result = unknown, Given = Call> = Spec<
  z.ZodType,
  z.ZodType | string
> & {
  /** Checks the caller's right and the input, and then answers. */
  (call: Given, input?: Input): Promise<Result>;
  kind: Kind;
  /** For the API, which has checked both. */
  answer(call: Given, input: unknown): Promise<Result>;
};

export type ResultOf<Each> = Each extends { answer(call: never, input: unknown): Promise<infer Result> }
  ? Result
  : never;

/** By group and then by verb, as in `sessions.stop`. */
export type Operations = Record<string, Record<string, Operation>>;

/** What a page finds in its address. */
type Params = Record<string, string | string[] | undefined>;

export function requireRight({ level, scopes }: Caller, { needs = "admin", api }: Pick<Operation, "needs" | "api">) {
  const scope = api?.scope ?? "admin";
  if (scopes ? hasScope({ scopes }, scope) : reaches(level, needs)) return;
  throw new Refusal("forbidden", scopes ? `This needs a token with the scope ${scope}.` : `This is for ${needs}s.`);
}

const define =
  <Kind extends "query" | "action", Other = never>(kind: Kind) =>
  <
    Input extends z.ZodType,
    Made extends Returns extends z.ZodType ? z.input<Returns> : unknown,
    Returns extends z.ZodType | string = string,
    Given extends StoreCall = Call,
  >(
    spec: Spec<Input, Returns>,
    handle: (call: Given, input: z.output<Input>) => Promise<Made> | Made,
  ) => {
    const { returns, isVerbatim }: Spec<unknown, z.ZodType | string> = spec;
    async function answer(call: Given, input: unknown) {
      const made = await handle(call, input as z.output<Input>);
      const result = typeof returns === "object" ? returns.parse(made) : made;
      return isVerbatim || typeof returns === "string" ? result : redactAll(result, call.services.redact);
    }
    async function run(call: Given, given: unknown = {}) {
      requireRight(call.caller, spec);
      return answer(call, check(spec.input, given));
    }
    type Result = Returns extends z.ZodType ? z.output<Returns> : Made;
    return Object.assign(run, { needs: "admin", ...spec, kind, answer }) as Operation<
      Kind,
      z.input<Input> | Other,
      Result,
      Given
    >;
  };

/** Reads, and changes nothing. It returns plain data, which may hold Dates. */
export const query = define<"query", Params>("query");

/** Changes something, or is what a button or a form calls. */
export const action = define("action");

/** The same action, which gives its words for a person in place of its result. */
export const told =
  <Input, Given>(operation: Operation<"action", Input, unknown, Given>) =>
  async (call: Given, input?: Input): Promise<string> => {
    const result = await operation(call, input);
    return operation.says?.(result, input) ?? String(result);
  };
