import { z } from "zod";
import type { Write } from "../../../../core/channels/channel.ts";
import { type EffectContent } from "../../../../core/effects/effect.ts";
import { OutsideError } from "../../../../core/errors/outside-error.ts";
import type { Rerun } from "../../../../core/forge/checks.ts";
import type { Client } from "./api.ts";
import { workflowRun } from "./checks.ts";
import { isKind } from "./errors.ts";
import { inTurn } from "./in-turn.ts";

const schema = z.unknown();

export const rerunWrites = (client: Client, reruns: Rerun[]): Write[] =>
  inTurn(
    reruns.map((rerun) => ({
      what: rerun.name,
      write: "run" in rerun ? runWrite(client, rerun) : suiteWrite(client, rerun),
    })),
  );

/** The run's count of attempts is the marker. A later attempt is as good as this one, whoever began it. */
function runWrite(client: Client, { run, attempt, job }: Extract<Rerun, { run: string }>): Write {
  const id = `actions/runs/${run}`;
  async function find() {
    const now = await client.get(`/${id}`, workflowRun.extend({ html_url: z.string() }));
    return { sent: { id, url: now.html_url }, isRerun: now.run_attempt > attempt };
  }
  return {
    recovery: "look_up",
    async send(signal) {
      const { sent, isRerun } = await find();
      if (!isRerun)
        await client.write("POST", job ? `/actions/jobs/${job}/rerun` : `/${id}/rerun-failed-jobs`, { schema, signal });
      return sent;
    },
    find: () => find().then(({ sent, isRerun }) => (isRerun ? sent : undefined)),
    // GitHub refuses a second rerun while the first goes on.
    retract: async () => {},
  };
}

/** Only its own App may ask for one check run again, so the whole suite is asked for. */
function suiteWrite(client: Client, { name, suite, url }: Extract<Rerun, { suite: string }>): Write {
  const id = `check-suites/${suite}`;
  return {
    recovery: "none",
    async send(signal) {
      await client.write("POST", `/${id}/rerequest`, { schema, signal }).catch((error: unknown) => {
        if (!isKind(error, "permission", "not_found", "invalid")) throw error;
        throw new OutsideError(
          "invalid",
          `${name} belongs to another App, so a person must rerun it at ${url} (${error.message})`,
        );
      });
      return { id, url };
    },
  };
}

/** A run carries no marker, and a second could deploy twice. */
export function dispatchWrite(client: Client, content: EffectContent & { kind: "dispatch" }): Write {
  const { file, ref, inputs } = content;
  const id = `actions/workflows/${file}`;
  return {
    recovery: "none",
    async send(signal) {
      const { html_url } = await client.get("", z.object({ html_url: z.string() }));
      await client.write("POST", `/${id}/dispatches`, { parameters: { ref, inputs }, schema, signal });
      return { id, url: `${html_url}/${id}` };
    },
  };
}
