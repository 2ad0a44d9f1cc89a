import { randomBytes } from "node:crypto";
import { z } from "zod";
import { hashOf } from "../../core/hash.ts";
import { HOUR_MS } from "../../core/time.ts";
import { Refusal } from "../../policies/refusal.ts";
import { byName } from "../../workers/feature/input.ts";
import { action, type Call } from "../../workers/feature/operation.ts";
import { serversOf } from "./servers.ts";
import { auditServer, changeStored, readStored, type Stored } from "./stored.ts";

export const callbackAt = (origin: string) => `${origin}/settings/mcp/signed-in`;

/** Otherwise a link could make an admin's browser connect someone else's account. */
const proofOf = ({ caller }: Call, state: string) => hashOf([state, caller.actor, caller.browser ?? ""]);

const isSame = (one?: Stored, other?: Stored) => JSON.stringify(one?.entered) === JSON.stringify(other?.entered);

/** Returns the page to send the browser to. The sign-in that there is goes on working until the new one does. */
export const beginSignIn = action({ input: byName, isVerbatim: true }, async (call, { name }) => {
  const stored = await readStored(call, name);
  const entered = stored?.entered;
  if (entered?.signIn !== "oauth") throw new Refusal("not_found", `There is no MCP server ${name} that uses OAuth.`);
  const { begin, reasonOf } = await import("./oauth.ts");
  const state = `${name}.${randomBytes(24).toString("base64url")}`;
  const { url, attempt } = await begin(entered, callbackAt(call.origin), state).catch((error: unknown) => {
    throw new Refusal("invalid", call.services.redact(`Heddle cannot sign in to ${name}: ${reasonOf(error)}`));
  });
  if (entered.clientSecret && stored?.issuer && stored.issuer !== attempt.issuer) {
    const fix = "If that is right, choose Change and enter the client secret again.";
    throw new Refusal("conflict", `${name} now signs in at ${attempt.issuer}, and not at ${stored.issuer}. ${fix}`);
  }
  await changeStored(call, name, (latest) => {
    if (!latest || !isSame(latest, stored)) throw new Refusal("conflict", `${name} has just been changed. Try again.`);
    const proof = proofOf(call, state);
    return { ...latest, failure: undefined, attempt: { ...attempt, proof, expiresAt: Date.now() + HOUR_MS } };
  });
  return { url };
});

const word = z.string().max(8000).optional();
const answer = z.object({ state: word, code: word, iss: word, error: word, error_description: word });

/** Takes what the browser came back with. A failure is kept, to be shown with its server. */
export const finishSignIn = action({ input: answer }, async (call, { state = "", code, iss, ...refusal }) => {
  const { caller, services } = call;
  const [name = ""] = /^[a-z\d-]+(?=\.)/.exec(state) ?? [];
  let begun: Stored | undefined;
  await changeStored(call, name, (stored) => {
    if (stored?.attempt?.proof !== proofOf(call, state) || stored.attempt.expiresAt < Date.now()) return undefined;
    begun = stored;
    return { ...stored, attempt: undefined };
  });
  if (!begun?.attempt)
    throw new Refusal("forbidden", "This is not the latest sign-in that you began in this browser, within an hour.");

  const { finish, reasonOf } = await import("./oauth.ts");
  const grant = code
    ? await finish(begun.entered, begun.attempt, caller.actor, { code, iss }).catch(reasonOf)
    : reasonOf(refusal.error_description ?? refusal.error ?? "No code came back.");
  await changeStored(call, name, async (stored, db) => {
    if (!stored || !isSame(stored, begun)) return undefined;
    await auditServer(db, name, typeof grant === "string" ? "not signed in" : "signed in", caller.actor);
    if (typeof grant === "string") return { ...stored, failure: services.redact(grant) };
    return { entered: stored.entered, issuer: grant.issuer, grant };
  });
  await serversOf(services)?.sync();
});
