import { expect, test } from "vitest";
import { startEverywhere } from "../support/chats.ts";
import { commandIn, GRAMMAR } from "../support/features.ts";
import { descendants, nodesOf } from "./pages.ts";

const page = nodesOf("heading", "table").filter((node) => node.page === "docs/ask.md");
const firstCells = (table) => table.children.slice(1).flatMap(({ children: [cell] }) => descendants(cell));

/** The commands in the tables under these headings. */
const commandsUnder = (...headings) =>
  page
    .filter((_, index) => headings.includes(page[index - 1]?.children[0].value))
    .flatMap(firstCells)
    .flatMap(({ type, value }) => (type === "inlineCode" ? value : []));

test("`help` offers the very commands that the page does, on GitHub and in a chat", async () => {
  const { github, telegram, settled } = await startEverywhere();
  const [issue, dm] = [await github.repo().issue(), telegram.dm()];
  await issue.comment("@heddle help");
  await dm.say("help");
  await settled();
  // Each line of the list names its commands as code.
  const list = issue.answers[0].slice(issue.answers[0].indexOf("\n- "));
  const { text, entities } = dm.posted[0];
  const inChat = entities.map(({ offset, length }) => text.slice(offset, offset + length));
  expect(new Set(list.match(/(?<=`@heddle )[^`]+/g))).toEqual(
    new Set(["help", ...commandsUnder("Anywhere", "On GitHub")]),
  );
  expect(new Set(inChat)).toEqual(new Set(["@heddle_bot", ...commandsUnder("Anywhere", "In a chat")]));
});

test("the page has every command, as Heddle takes it", () => {
  const filled = (words) => words.replace("CODE", "HDL-ABCD-2345-EFGH").replace("ACCOUNT", "telegram:1002");
  const names = [
    ...commandsUnder("Anywhere", "On GitHub", "In answer to Heddle").map(
      (words) => commandIn(filled(words))?.name ?? words,
    ),
    ...commandsUnder("In a chat").map((words) => commandIn(filled(words), true)?.name ?? words),
  ];
  expect(new Set(["help", ...names])).toEqual(new Set(Object.keys(GRAMMAR)));
});

test("no sentence of the page is mistaken for a command", () => {
  const sentences = page
    .filter(({ type }) => type === "table")
    .flatMap(firstCells)
    .flatMap(({ value }) => value?.match(/(?<=^")[^"]+/) ?? []);
  expect(sentences.length).toBeGreaterThan(20);
  expect(sentences.filter((words) => commandIn(words) ?? commandIn(words, true))).toEqual([]);
});
