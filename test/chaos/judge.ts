import { CHANNELS, entryOf } from "./channels/index.ts";
import type { Request } from "./plan.ts";

/** Heddle's words: those that are there at the end, and those that it took back. */
export type Posts = { shown: string[]; removed: string[] };

/** An issue, a thread or a chat, with what was asked there. */
type Conversation = Posts & { requests: Request[] };

type Evidence = { conversations: Conversation[]; issues: Posts };

/** But for `asked`, each is a list of requests. */
type Tally = { asked: number } & Record<
  "lost" | "apologised" | "doubled" | "retracted" | "halfWritten" | "empty" | "stray",
  number[]
>;

/** For each Channel, and for `issues`. */
type Verdict = Record<string, Tally>;

const APOLOGY = "I could not finish this";

const emptyTally = (): Tally => ({
  asked: 0,
  lost: [],
  apologised: [],
  doubled: [],
  retracted: [],
  halfWritten: [],
  empty: [],
  stray: [],
});

/** An answer counts only in the conversation that asked for it. */
export function judge({ conversations, issues }: Evidence): Verdict {
  const verdict = Object.fromEntries([...CHANNELS, "issues"].map((name) => [name, emptyTally()])) as Verdict;
  const filed = wordsOf(issues);
  for (const conversation of conversations) {
    const { requests, shown } = conversation;
    const said = wordsOf(conversation);
    const apologies = shown.filter((text) => text.startsWith(APOLOGY));
    const tally = verdict[requests[0].channel];
    let unclaimed = apologies.length;
    for (const { id, isTask } of requests) {
      const isExcused = !said.shown.includes(`Answered${id}`) && unclaimed-- > 0;
      count(tally, id, `Answered${id}`, said, isExcused);
      if (isTask) count(verdict.issues, id, `Filed${id}`, filed, isExcused);
    }
    const stumps = shown.filter((text) => text.startsWith("Drafted") && !text.includes("Answered"));
    tally.halfWritten.push(...stumps.map(() => requests[0].id));

    const empties = shown.filter((text) => text === "Writing …");
    tally.empty.push(...empties.map(() => requests[0].id));
    // Anything else, even a status, is a word too many.
    const answersOne = (text: string) => requests.some(({ id }) => split(text).includes(`Answered${id}`));
    const others = shown.filter((text) => !answersOne(text)).length - apologies.length - stumps.length - empties.length;
    if (unclaimed > 0 || others > 0) tally.stray.push(requests[0].id);
  }
  return verdict;
}

const split = (text: string) => text.split(/\W+/);

const wordsOf = ({ shown, removed }: Posts) => ({ shown: shown.flatMap(split), removed: removed.flatMap(split) });

function count(tally: Tally, id: number, word: string, { shown, removed }: Posts, isExcused: boolean) {
  const copies = shown.filter((each) => each === word).length;
  tally.asked++;
  if (copies === 0) tally[isExcused ? "apologised" : "lost"].push(id);
  if (copies > 1) tally.doubled.push(id);
  if (removed.includes(word)) tally.retracted.push(id);
}

/** The broken promises, in words. */
export function breachesOf(verdict: Verdict): string[] {
  return Object.entries(verdict).flatMap(([name, tally]) =>
    ["lost", "apologised", "halfWritten", ...(entryOf(name)?.mayRepeat ? [] : ["doubled", "empty", "stray"])]
      .filter((what) => tally[what].length > 0)
      .map((what) => `${name}, ${what}: ${tally[what].join(", ")}`),
  );
}
