import { z } from "zod";
import { outside } from "../../core/events/exposure.ts";
import { type Check, isRed } from "../../core/forge/checks.ts";
import { CHECK_NAME } from "../../core/forge/review-marks.ts";
import type { Place } from "../../core/places/places.ts";
import { channelOf } from "../../core/services.ts";
import { linesOf, oneLine } from "../../core/text.ts";
import { ToolError } from "../../workers/agent/tool.ts";
import { type Act, type SessionContext, tool } from "../../workers/feature/session-tool.ts";
import {
  awaitedWrite,
  confidence,
  from,
  listing,
  openCommit,
  openPlace,
  ownPull,
  ref,
  repo,
  threadIn,
} from "../../workers/tools/context.ts";
import { page, pageLength } from "../../workers/tools/page.ts";
import { noteAddresses, noteCommit } from "../../workers/tools/reading.ts";
import { failingParts, searchLog } from "./logs.ts";

const checkId = z.coerce.string<string>();

const rerunArgs = z.object({
  ref,
  ids: z.array(checkId).max(100).default([]).describe("From list_checks. Default: all that failed."),
  repo,
  confidence,
});

type RerunArgs = z.infer<typeof rerunArgs>;

function showCheck({ id, name, state, summary, url }: Check, earlier: Check[] = []): string {
  const before = earlier.map((attempt) => `${attempt.state} (id ${attempt.id})`).join(", ");
  const facts = [
    `${name}: ${state}`,
    id && `id ${id}`,
    before && `earlier attempts: ${before}`,
    oneLine(summary, 200),
    url,
  ];
  return facts.filter(Boolean).join(" | ");
}

/** Only what has failed is rerun, so that no deployment that went well is made again. */
async function planRerun(args: RerunArgs, context: SessionContext) {
  const { forge, place, sha } = await openCommit(context, args);
  const failed = (await forge.checks(place, sha)).filter(({ state }) => isRed(state) || state === "cancelled");
  const on = `on ${sha.slice(0, 7)}`;
  const unknown = args.ids.find((id) => !failed.some((check) => check.id === id));
  if (unknown)
    throw new ToolError(
      `${unknown} is not the latest attempt of a check that failed ${on}. Give the \`ref\` and ids of list_checks.`,
    );

  // A failed job has the rest of its matrix cancelled. A run with no failed job may have been cancelled on purpose.
  const isOfRedRun = ({ group }: Check) => failed.some((other) => other.group === group && isRed(other.state));
  const wanted = failed.filter((check) =>
    args.ids.length > 0 ? args.ids.includes(check.id ?? "") : isOfRedRun(check),
  );
  if (wanted.length === 0)
    throw new ToolError(`No check has failed ${on}. One that was cancelled is rerun only by its id.`);
  const left = wanted.filter(({ group, name }) => !group || name === CHECK_NAME);
  const mention = channelOf(context.services, place).mention();
  const notes = left.map(({ name, url }) =>
    name === CHECK_NAME
      ? `${name} is no CI job: \`${mention} review\` on the pull request runs it again.`
      : `${name} only reports its status, so a person must rerun it${url ? ` at ${url}` : " where it ran"}.`,
  );
  noteAddresses(context, wanted.map(({ url }) => url).join("\n"));
  const reruns = await forge.planRerun(
    place,
    wanted.filter((check) => !left.includes(check)),
  );
  if (reruns.length === 0) throw new ToolError(notes.join("\n"));
  return { reruns, on, notes: notes.join("\n") };
}

/** A job's name may be a fork's words, so the judge is told only whose jobs they are. */
function weighRerun({ ref }: RerunArgs, place: Place, context: SessionContext): Act {
  const own = ownPull(context, place);
  const pull = ref ? Number(ref.match(/^(?:refs\/)?pull\/(\d+)\/head$/)?.[1]) : own;
  if (pull) return { choice: `Rerun failed CI jobs of ${place.name}#${pull}`, isOwnThread: pull === own };
  if (ref && !/^[\w./-]{1,60}$/.test(ref)) return "words";
  return { choice: `Rerun failed CI jobs of ${place.name}, on ${ref || "its default branch"}` };
}

export const ciTools = [
  tool({
    name: "list_checks",
    doing: "Looking at CI",
    description: "Lists the CI checks of a commit, failed ones first, with their results and earlier attempts.",
    args: z.object({ repo, ref }),
    async run(where, context) {
      const { forge, place, sha } = await openCommit(context, where);
      const checks = await forge.checks(place, sha);
      const earlier = await forge.earlierAttempts(place, sha, checks);
      const rows = checks
        .toSorted((a, b) => Number(isRed(b.state)) - Number(isRed(a.state)))
        .map((check) => showCheck(check, earlier.get(check.id ?? "")));
      noteAddresses(context, checks.map(({ url }) => url).join("\n"));
      return listing(rows, 100, `There are no checks on ${sha.slice(0, 7)}.`);
    },
  }),

  tool({
    name: "read_check_log",
    doing: "Looking at CI",
    description: "Reads a CI check's log: its failing parts, or what matches `pattern`, or all from the line `from`.",
    args: z.object({
      id: checkId.describe("From list_checks."),
      pattern: z.string().max(300).optional().describe("A regular expression, in any case."),
      context: z.coerce.number<number>().int().min(0).max(50).default(3).describe("Lines around each match."),
      from,
      repo,
    }),
    async run({ id, pattern, context: around, from, repo: name }, context) {
      const { forge, place } = await openPlace(context, name);
      const { text, sha, isOfAnyone } = await forge.checkLog(place, id);
      if (isOfAnyone) context.journal.expose(outside("unknown"));
      await noteCommit(context, place, sha);
      const [lines, room] = [linesOf(text), pageLength(context)];
      const shown = pattern
        ? await searchLog(lines, room, { pattern, context: around, from })
        : from || text.length <= room
          ? `From line ${from ?? 1} of ${lines.length}:\n${page(context, lines, from)}`
          : await failingParts(lines, room);
      // Code that can write to a log has CI's network already, and needs no link.
      noteAddresses(context, shown);
      return shown;
    },
  }),

  tool({
    name: "rerun_checks",
    doing: "Rerunning CI",
    radius: "write",
    description: "Runs a commit's failed CI jobs again. For a flake, or when asked: it mends no real failure.",
    args: rerunArgs,
    target: async (args, context) => (await openPlace(context, args.repo)).place,
    async show(args, place, context) {
      const { reruns, on } = await planRerun(args, context);
      return [`Rerun in ${place.name}, ${on}`, ...reruns.map(({ name }) => name)].join("\n");
    },
    whenExposed: weighRerun,
    async run(args, context) {
      const { reruns, notes } = await planRerun(args, context);
      return awaitedWrite(context, await threadIn(context, args), { kind: "rerun", reruns, notRerun: notes });
    },
  }),
];
