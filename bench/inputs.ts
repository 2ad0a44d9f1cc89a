// npm run bench:inputs [-- LENGTH]: the longest that awkward YAML, Markdown and patterns hold the event loop.
import { cpus, loadavg } from "node:os";
import { setImmediate } from "node:timers/promises";
import { askIn } from "../apps/bot/channels/github/mention.ts";
import { renderer as github } from "../apps/bot/channels/github/render.ts";
import { toMarkdown } from "../apps/bot/channels/slack/mrkdwn.ts";
import { renderer as slack } from "../apps/bot/channels/slack/render.ts";
import { renderer as telegram } from "../apps/bot/channels/telegram/render.ts";
import { hunksBetween } from "../core/diff.ts";
import { inertMarkdown } from "../core/links/inert.ts";
import { meetsAny, pathsAmong } from "../core/policy/matching.ts";
import { leaveOut } from "../features/code/diffs/skip.ts";
import { DocumentError } from "../policies/document.ts";
import { parseRepoFile } from "../policies/repo-file.ts";
import { documents } from "./inputs/documents.ts";
import { texts } from "./inputs/markdown.ts";
import { times } from "./measure.ts";

const length = Number(process.argv[2] ?? 50_000);
if (!Number.isInteger(length) || length < 1) throw new Error("Give the length of each text, such as 50000.");

const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

/** The lesser of the clock's time, which counts other programs, and the processor's, which counts other threads. */
async function longestHoldMs(work: () => unknown): Promise<number> {
  let [longest, isDone] = [0, false];
  const watching = (async () => {
    while (!isDone) {
      const [clock, cpu] = [performance.now(), cpuMs()];
      await setImmediate();
      longest = Math.max(longest, Math.min(performance.now() - clock, cpuMs() - cpu));
    }
  })();
  await work();
  isDone = true;
  await watching;
  return Math.round(longest);
}

async function report<Input>(what: string, inputs: [string, Input][], work: (input: Input) => unknown) {
  const held: { name: string; ms: number }[] = [];
  for (const [name, input] of inputs) held.push({ name, ms: await longestHoldMs(() => work(input)) });
  held.sort((one, other) => other.ms - one.ms);
  const worst = held.slice(0, 4).map(({ name, ms }) => `${name} ${ms}`);
  console.log(`${what}, ${held.length} inputs: median ${held[held.length >> 1]?.ms} ms; longest ${worst.join(", ")}`);
}

await report("A repository's file", documents, (source) => {
  try {
    parseRepoFile(source, ["read_file"]);
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
  }
});

const written = texts(length);
const check = (text: string) => inertMarkdown(text, () => false);
await report("A comment on GitHub", written, (text) => askIn(`@heddle ${text.slice(0, 65_000)}`, "heddle"));
await report("A message on Slack", written, (text) => toMarkdown(text.slice(0, 40_000), new Map()));
await report("An answer's links", written, check);
const checked = written.map(([name, text]): [string, string] => [name, check(text)]);
await report("An answer for GitHub", checked, github.prepare);
await report("An answer for Slack", checked, slack.prepare);
await report("An answer for Telegram", checked, telegram.prepare);

const paths = times(3000, (at) => `packages/web/src/pages/page${at}/index.ts`);
const docsGlobs = times(500, (at) => `**/docs${at}/*.md`);
const wildGlobs = times(500, (at) => `**/${"?".repeat(30 + (at % 400))}`);
const words = times(9000, (at) => `word${at}`);
const letters = times(length, (at) => (((at * at) % 65_521) % 2 ? "a" : "b")).join("");
const finds = (patterns: string[], text = letters) =>
  meetsAny([{ text: patterns }], { channel: "github", place: [], actor: [], thread: "issue", event: "message", text });
const others: Record<string, () => unknown> = {
  "500 globs on 3,000 paths": () => pathsAmong(docsGlobs, paths),
  "500 globs with no telling word": () => pathsAmong(wildGlobs, paths),
  "9,000 words": () => finds(words, "Ж".repeat(length)),
  "nested repeats": () => finds(["/((a|b)+)+\\d$/"]),
  "an expression with many states": () => finds(["/[ab]*a[ab]{990}\\d/"]),
  "6,000 lines of .gitattributes": () =>
    leaveOut(
      paths.map((path) => ({ path, status: "added" })),
      times(6000, (at) => `gen${at}/** linguist-generated`),
    ),
  "a diff of 20,000 lines": () => hunksBetween(times(20_000, (at) => `a${at}\n`).join(""), "b\n".repeat(20_000)),
};
await report("Patterns and diffs", Object.entries(others), (work) => work());

console.log(`${length} characters a text, ${cpus().length} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
