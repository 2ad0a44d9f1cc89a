import { OutsideError } from "../../core/errors/outside-error.ts";
import { type Check } from "../../core/forge/checks.ts";
import type { Forge, Item, Pull, Remark } from "../../core/forge/forge.ts";
import { CHECK_NAME } from "../../core/forge/review-marks.ts";
import type { Place } from "../../core/places/places.ts";
import { oneLine, paragraphs } from "../../core/text.ts";
import { type Change, unlessPassing } from "./change.ts";

const MAX_LINKED_ISSUES = 3;
const MAX_CHECKS = 20;

/** With all of it that somebody wrote. */
type Loaded = { change: Change; written: (Item | Remark)[] };

export async function loadPull(forge: Forge, place: Place, pull: Pull, remarks: Remark[]): Promise<Loaded> {
  const { number, base, head } = pull;
  const [files, checks = [], ...linked] = await Promise.all([
    forge.changedFiles(place, number),
    forge.checks(place, head.sha).catch(unlessPassing),
    ...linkedIssues(pull).map((each) => forge.item(place, each).catch(unlessPassing)),
  ]);
  const now = await forge.pull(place, number);
  if (now.head.sha !== head.sha || now.base.ref !== base.ref) {
    throw new OutsideError("unreachable", "The pull request moved while it was read.");
  }
  // An issue that was transferred answers from its new repository, which may have fewer readers.
  const home = pull.url.replace(/[^/]+\/\d+$/, "");
  const issues = linked.flatMap((item) => (item?.url.startsWith(home) ? item : []));
  // An author could otherwise talk a finding away before it was made.
  const said = remarks.filter(({ author, writer }) => writer.actor.kind === "person" && author !== pull.author);
  const change = {
    base: base.sha,
    head: head.sha,
    files,
    unlisted: Math.max(0, pull.fileCount - files.length),
    background: [
      { of: `pull request #${number}, into ${base.ref}`, text: paragraphs(pull.title, pull.body) },
      ...issues.map((issue) => ({ of: `linked #${issue.number}`, text: paragraphs(issue.title, issue.body) })),
      ...showChecks(checks.filter(({ name }) => name !== CHECK_NAME)),
    ],
    issues: issues.filter(({ kind }) => kind === "issue").map((issue) => issue.number),
    said: said.map(({ author, text, path, line }) => ({ author, text: oneLine(text, 500), path, line })),
  };
  return { change, written: [pull, ...said, ...issues] };
}

/** Only those of the same repository, whose readers are the review's. Those that it closes come first. */
function linkedIssues({ title, body, number, url }: Pull): number[] {
  const text = `${title}\n${body}`.replaceAll(url.replace(/[^/]+\/\d+$/, "issues/"), "#");
  const mentions = [...text.matchAll(/(?:\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?):? )?(?<![\w/&])#(\d{1,9})\b/gi)];
  const numbers = [...mentions.filter(([, closes]) => closes), ...mentions].map(([, , digits]) => Number(digits));
  return [...new Set(numbers)].filter((each) => each !== number).slice(0, MAX_LINKED_ISSUES);
}

function showChecks(checks: Check[]): Change["background"] {
  const rows = checks
    .toSorted((one, other) => Number(one.state === "success") - Number(other.state === "success"))
    .slice(0, MAX_CHECKS)
    .map(({ name, state, summary }) => oneLine(`${name}: ${state}. ${summary}`, 200));
  return rows.length > 0 ? [{ of: "CI results so far", text: rows.join("\n") }] : [];
}
