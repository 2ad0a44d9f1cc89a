import { DAY_MS } from "../../core/time.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `(?<month>${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join("|")})`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>20\d\d)`;

/** The fullest form first. A month's name needs a number or a preposition beside it, as "may" is also a verb. */
const FORMS = [
  String.raw`\b${YEAR}-(?<month>\d\d)(?:-(?<day>\d\d))?\b`,
  String.raw`(?:${YEAR}年)?(?<month>\d\d?)月(?:(?<day>\d\d?)[日号])?`,
  String.raw`\b${DAY} (?:of )?${MONTH}\b(?:,? ?${YEAR}\b)?`,
  String.raw`\b${MONTH}\.? ${DAY}\b(?:,? ?${YEAR}\b)?`,
  String.raw`\b${MONTH},? (?:of )?${YEAR}\b`,
  String.raw`\b(?:in|of|during|last|since|early|late) ${MONTH}\b`,
  String.raw`\b(?:in|of|during) ${YEAR}\b`,
].map((form) => new RegExp(form, "i"));

/** Each with how many days ago it begins and ends. */
const RECENT: [RegExp, number, number][] = [
  [/\btoday\b|今天/i, 0, 0],
  [/\byesterday\b|昨天/i, 1, 1],
  [/\bthis week\b|[这本]周/i, 6, 0],
  [/\blast week\b|上周/i, 13, 1],
];

function tags(year?: number, month?: number, day?: number): string[] {
  return [year && `year:${year}`, month && `month:${month}`, month && day && `day:${month}-${day}`].filter(
    (tag) => typeof tag === "string",
  );
}

/** The terms by which something is found from its date, in UTC. */
export const dateTags = (at: Date): string[] => tags(at.getUTCFullYear(), at.getUTCMonth() + 1, at.getUTCDate());

export const isDateTag = (tag: string): boolean => /^(?:year|month|day):\d/.test(tag);

/** The terms of the date that a query names, if it names one. */
export function datesIn(query: string, now = new Date()): string[] {
  const named = FORMS.map((form) => form.exec(query)?.groups).find(Boolean);
  if (named) {
    const { year, month = "", day } = named;
    const byName = MONTHS.findIndex((name) => name.slice(0, 3) === month.slice(0, 3).toLowerCase()) + 1;
    return tags(Number(year), Number(month) || byName, Number(day));
  }
  const [, first = -1, last = 0] = RECENT.find(([words]) => words.test(query)) ?? [];
  const days = Array.from({ length: first - last + 1 }, (_, index) => new Date(+now - (last + index) * DAY_MS));
  return [...new Set(days.flatMap(dateTags))];
}
