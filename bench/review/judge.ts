import { readFileSync } from "node:fs";
import { z } from "zod";
import { tryJson } from "../../core/json.ts";
import { type Models, question } from "../../core/models/model.ts";
import { paragraphs } from "../../core/text.ts";
import { toolSpec } from "../../workers/agent/tool.ts";
import type { Matches, Reported } from "./score.ts";

const args = z.object({
  matches: z.array(z.object({ defect: z.int(), finding: z.int(), reason: z.string().optional() })),
});
const SUBMIT = toolSpec({ name: "submit_matches", description: "Hands in every pair that matches, by number.", args });

/** Asks a model which findings are which defects. It sees no code, and not how sure the reviewer was. */
export async function judge(
  models: Models,
  model: string | undefined,
  findings: Reported[],
  defects: string[],
): Promise<Matches> {
  if (findings.length === 0 || defects.length === 0) return () => false;
  const text = paragraphs(
    ...defects.map((about, index) => `## Defect ${index + 1}\n${about}`),
    ...findings.map(
      ({ path, line, title, body }, index) => `## Finding ${index + 1}\n${path}:${line}: ${title}\n${body}`,
    ),
  );
  const { answer } = await models.complete({
    tier: "strong",
    model,
    messages: question(readFileSync(new URL("judge.md", import.meta.url), "utf8"), text),
    tools: [SUBMIT],
    urgent: false,
    signal: new AbortController().signal,
  });
  const given = args.safeParse(tryJson(answer.calls[0]?.args ?? "")).data;
  if (!given) throw new Error("The judge handed in no matches. Name another model with --judge.");
  return (finding, defect) => given.matches.some((each) => each.finding === finding + 1 && each.defect === defect + 1);
}
