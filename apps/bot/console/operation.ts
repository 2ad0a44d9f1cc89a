import type { z } from "zod";
import type { Keys } from "../../../core/audit/keys.ts";
import type { Environment } from "../../../core/config/parse-settings.ts";
import type { Secret } from "../../../core/config/secret.ts";
import type { Settings } from "../../../core/config/settings.ts";
import { type Level, reaches } from "../../../core/rights/levels.ts";
import type { Services } from "../../../core/services.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { check } from "../api/route.ts";
import type { Connections } from "../connections/connections.ts";
import type { Visitor } from "./visitor.ts";

/** What the app hands to the console. */
export type Shared = {
  services: Services;
  settings: Settings;
  /** As the process was given it. `connections.env` has the stored settings too. */
  env: Environment;
  connections: Connections;
  secret: Secret;
  auditKeys: Keys;
};

/** What every operation is given. `origin` is where this visitor reaches Heddle, with no slash at its end. */
export type Call = Shared & { visitor: Visitor; origin: string };

export type Operation<Kind = "query" | "action", Input = never, Result = unknown> = {
  kind: Kind;
  needs: Level;
  run(call: Call, given?: Input): Promise<Result>;
};

type Spec<Schema> = { needs: Level; input?: Schema };

type Handle<Schema extends z.ZodType, Result> = (call: Call, input: z.output<Schema>) => Promise<Result> | Result;

/** What a page finds in its address. */
type Params = Record<string, string | string[] | undefined>;

function guard<Schema extends z.ZodType, Result>({ needs, input }: Spec<Schema>, handle: Handle<Schema, Result>) {
  return async (call: Call, given: unknown = {}): Promise<Result> => {
    if (!reaches(call.visitor.level, needs)) throw new Refusal("forbidden", `This is for ${needs}s.`);
    return handle(call, check(input as z.ZodType<z.output<Schema>> | undefined, given));
  };
}

/** Reads, and changes nothing. It returns plain data, which may hold Dates. */
export const query = <Schema extends z.ZodType, Result>(
  spec: Spec<Schema>,
  handle: Handle<Schema, Result>,
): Operation<"query", z.input<Schema> | Params, Result> => ({
  kind: "query",
  needs: spec.needs,
  run: guard(spec, handle),
});

/** Changes something. A string that it returns is shown as the word of success. */
export const action = <Schema extends z.ZodType, Result>(
  spec: Spec<Schema>,
  handle: Handle<Schema, Result>,
): Operation<"action", z.input<Schema>, Result> => ({ kind: "action", needs: spec.needs, run: guard(spec, handle) });
