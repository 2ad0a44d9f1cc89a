import { OutsideError } from "../../core/channels/outside-error.ts";
import type { Step } from "../../core/journals/step.ts";
import { estimateTokens } from "../../core/models/tokens.ts";
import { repoFileOf } from "../../core/policy/repo-files.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { defused, tagged } from "../agent/quote.ts";
import { openPlace, type SessionContext } from "../tools/context.ts";
import { branches } from "../tools/issues.ts";
import { showFile, spansOf } from "./diff.ts";
import { pinScope } from "./scope.ts";

/** The change as the reviewer first sees it: as many whole files as fit in half of its window. */
export async function openReview(context: SessionContext): Promise<{ text: string; pin: Step }> {
  const { services, role } = context;
  const { pull, files } = await loadChange(context);
  const { guidance } = {
    ...services.live.policy.reviews,
    ...(await repoFileOf(services, context.thread.place)).reviews,
  };
  let room = services.models.limits(role.tier).contextTokens / 2;
  const shown: string[] = [];
  const tooMuch: string[] = [];
  for (const file of files.filter(({ patch, status }) => patch || status === "renamed")) {
    const diff = showFile(file);
    const tokens = estimateTokens(diff);
    if (tokens > room) tooMuch.push(file.path);
    else {
      shown.push(diff);
      room -= tokens;
    }
  }
  const noDiff = files.filter(({ patch, status }) => !patch && status !== "renamed").map(({ path }) => path);
  const leftOut = [
    { why: "binary, empty or too large for a diff", paths: noDiff },
    { why: "more than fits in one review", paths: tooMuch },
  ].filter(({ paths }) => paths.length > 0);

  const text = paragraphs(
    `## The change\n${branches(pull)} Each line of the diff starts with its number in the new file; a removed line has none.`,
    tagged("quote", {}, defused(shown.join("\n\n"))),
    ...leftOut.map(({ why, paths }) => `Not shown (${why}): ${defused(oneLine(paths.join(", "), 2000))}`),
    guidance && `## This repository's review guidance\n${guidance}`,
  );
  const anchors = files.map((file) => ({ path: file.path, spans: spansOf(file) }));
  return {
    text,
    pin: pinScope({
      sha: pull.head.sha,
      files: anchors,
      leftOut,
      unlisted: Math.max(0, pull.fileCount - files.length),
    }),
  };
}

async function loadChange(context: SessionContext) {
  const { forge, place } = await openPlace(context);
  const { kind, number } = context.thread;
  if (kind !== "pull" || !number) throw new OutsideError("invalid", "Only a pull request can be reviewed.");
  const { head } = await forge.pull(place, number);
  const files = await forge.changedFiles(place, number);
  const pull = await forge.pull(place, number);
  if (pull.head.sha !== head.sha) throw new OutsideError("unreachable", "The pull request moved while it was read.");
  return { pull, files };
}
