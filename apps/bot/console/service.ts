import { AsyncLocalStorage } from "node:async_hooks";
import { storable } from "../../../core/database/storable.ts";
import { OutsideError } from "../../../core/errors/outside-error.ts";
import { DocumentError, type Problem } from "../../../policies/document.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { InputRefusal } from "../../../workers/feature/input.ts";
import type { Call, Operation } from "../../../workers/feature/operation.ts";
import { Connections } from "../connections/connections.ts";
import { OPERATIONS, TABLE, type Table } from "../operations/index.ts";

declare module "../../../workers/feature/operation.ts" {
  interface Call {
    connections: Connections;
  }
}

/** What the app hands to the console and the API. */
export type Shared = Omit<Call, "caller" | "origin">;

type Bound<Each> =
  Each extends Operation<unknown, infer Input, infer Result> ? (input?: Input) => Promise<Result> : never;

/** Every operation, as one visitor calls it. */
export type Service = { [Name in keyof Table]: { [Verb in keyof Table[Name]]: Bound<Table[Name][Verb]> } };

export type Refused = {
  ok: false;
  kind: Refusal["kind"] | "failed";
  message: string;
  problems?: Problem[];
  fields?: string[];
};

export type Outcome<Result = unknown> = { ok: true; result: Result; said?: string } | Refused;

const mapValues = <From, To>(record: Record<string, From>, change: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

/** What Next is handed for one request. No error crosses over, since Next would print it unredacted. */
export function serviceFor(call: Call) {
  // What an operation starts, such as a Channel, must not live on inside Next's context of this request.
  const outside = AsyncLocalStorage.snapshot();

  async function run(name: string, input: unknown): Promise<Outcome> {
    try {
      const operation = OPERATIONS.get(name);
      const result = await outside(() => operation?.(call, input as never));
      return { ok: true, result, said: typeof result === "string" ? result : operation?.says?.(result, input) };
    } catch (err) {
      const problems = err instanceof DocumentError ? err.problems : undefined;
      const fields = err instanceof InputRefusal ? err.fields : undefined;
      if (err instanceof Refusal) return { ok: false, kind: err.kind, message: err.message, problems, fields };
      if (err instanceof OutsideError) return { ok: false, kind: "failed", message: call.services.redact(err.message) };
      call.services.log.error({ err, operation: name }, "An operation of the console failed");
      return { ok: false, kind: "failed", message: "Something went wrong. See the server's log." };
    }
  }

  return {
    visitor: call.caller,
    origin: call.origin,
    serve: (refuse: (refused: Refused) => never) =>
      mapValues<Record<string, Operation>, unknown>(TABLE, (feature, name) =>
        mapValues(feature, (_, verb) => async (input: unknown) => {
          const outcome = await run(`${name}.${verb}`, storable(input));
          return outcome.ok ? outcome.result : refuse(outcome);
        }),
      ) as Service,
    perform: async (name: string, input: unknown): Promise<Outcome> =>
      OPERATIONS.get(name)?.kind === "action"
        ? run(name, input)
        : { ok: false, kind: "not_found", message: "There is no such action. Reload the page." },
  };
}
