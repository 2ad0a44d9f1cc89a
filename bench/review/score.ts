import type { Defect } from "./case.ts";

export type Reported = {
  path: string;
  startLine: number;
  line: number;
  title: string;
  body: string;
  placement?: string;
};

/** Whether a finding is a defect, by their indexes. */
export type Matches = (finding: number, defect: number) => boolean;

const SLACK_LINES = 3;

/** It lies within three lines of one of the defect's places, and uses one of the defect's words. */
export const byPlaceAndWord =
  (findings: Reported[], defects: Defect[]): Matches =>
  (finding, defect) => {
    const [{ path, startLine, line, title, body }, { places, words }] = [findings[finding], defects[defect]];
    const text = `${title}\n${body}`.toLowerCase();
    return (
      places.some((at) => at.path === path && startLine <= at.last + SLACK_LINES && at.first - SLACK_LINES <= line) &&
      words.some((word) => text.includes(word.toLowerCase()))
    );
  };

/** For each finding, the index of the defect that it is credited with, or -1. Each of either counts once. */
export function pair(findings: unknown[], defects: unknown[], matches: Matches): number[] {
  const credited = findings.map(() => -1);
  // A finding gives way where its defect has another, so that their order does not lower the score.
  function seat(defect: number, tried: Set<number>): boolean {
    const seated = findings.findIndex((_, index) => {
      if (tried.has(index) || !matches(index, defect)) return false;
      tried.add(index);
      return credited[index] < 0 || seat(credited[index], tried);
    });
    if (seated >= 0) credited[seated] = defect;
    return seated >= 0;
  }
  for (const defect of defects.keys()) seat(defect, new Set());
  return credited;
}

export type Tally = { defects: number; comments: number; found: number };

const percent = (part: number, whole: number) => (whole > 0 ? ((100 * part) / whole).toFixed(1) : "n/a");

/** Precision, recall and F1. */
export const ratesOf = ({ defects, comments, found }: Tally): string[] => [
  percent(found, comments),
  percent(found, defects),
  percent(2 * found, comments + defects),
];
