import type { Defect } from "./case.ts";

export type Reported = { path: string; startLine: number; line: number; title: string; body: string };

const SLACK_LINES = 3;

/** It lies within three lines of one of the defect's places, and uses one of the defect's words. */
function matches({ path, startLine, line, title, body }: Reported, { places, words }: Defect): boolean {
  const text = `${title}\n${body}`.toLowerCase();
  return (
    places.some((at) => at.path === path && startLine <= at.last + SLACK_LINES && at.first - SLACK_LINES <= line) &&
    words.some((word) => text.includes(word.toLowerCase()))
  );
}

/** For each finding, the index of the defect that it is credited with, or -1. Each of either counts once. */
export function pair(findings: Reported[], defects: Defect[]): number[] {
  const credited = findings.map(() => -1);
  // A finding gives way where its defect has another, so that their order does not lower the score.
  function seat(defect: number, tried: Set<number>): boolean {
    const seated = findings.findIndex((finding, index) => {
      if (tried.has(index) || !matches(finding, defects[defect])) return false;
      tried.add(index);
      return credited[index] < 0 || seat(credited[index], tried);
    });
    if (seated >= 0) credited[seated] = defect;
    return seated >= 0;
  }
  for (const defect of defects.keys()) seat(defect, new Set());
  return credited;
}
