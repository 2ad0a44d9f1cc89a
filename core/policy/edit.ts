import { isDeepStrictEqual } from "node:util";
import { diffArrays } from "diff";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, parseDocument, visit } from "yaml";
import { tidy } from "../../policies/document.ts";
import { Refusal } from "../../policies/refusal.ts";

type Path = (string | number)[];

/** With no value, what is at the path is taken out. */
export type Change = { path: Path; value?: unknown };

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Changes values in YAML that people wrote, and keeps their comments and the lines that it does not touch. */
export function editYaml(source: string, changes: Change[]): string {
  const document = parseDocument(tidy(source));
  if (document.errors.length > 0 || !isMap(document.contents))
    throw new Refusal("invalid", "The YAML cannot be read as it stands. Mend it first.");
  const print = () => document.toString({ lineWidth: 0 }).split("\n");
  const before = print();
  for (const { path, value } of changes) put(document, path, value);
  const after = print();

  // The printer has its own ideas of spacing, so each line that is still the same is taken as it was written.
  const written = tidy(source)
    .replace(/(?<!\n)\n*$/, "\n")
    .split("\n");
  if (written.length !== before.length || written.some((line, index) => cutToFit(line) !== cutToFit(before[index])))
    return after.join("\n");
  const lines = diffArrays(before, after).flatMap(({ added, removed, value }) => {
    const own = added ? value : written.splice(0, value.length);
    return removed ? [] : own;
  });
  return lines.join("\n");
}

/** A line but for the spaces after its indentation. */
const cutToFit = (line = "") => line.replace(/(?<=\S) +/g, "");

function put(document: Document, path: Path, value: unknown): void {
  const old = document.getIn(path, true);
  if (isNode(old) && isDeepStrictEqual(old.toJS(document), value)) return;
  refuseShared(document, path);
  refuseMisshapen(document, path);
  if (value === undefined) return remove(document, path);
  if (isMap(old) && isRecord(value)) {
    const keys = new Set([...Object.keys(value), ...Object.keys(old.toJS(document) as object)]);
    for (const key of keys) put(document, [...path, key], value[key]);
  } else if (isSeq<Node>(old) && Array.isArray(value)) {
    const unused = new Set(old.items);
    const nodes = value.map((item) => {
      const same = [...unused].find((node) => isDeepStrictEqual(node.toJS(document), item));
      return same && unused.delete(same) ? same : undefined;
    });
    // An entry that was changed where it stands keeps its comments.
    const edited =
      value.length === old.items.length ? old.items.map((node) => unused.has(node) && isMap(node) && node) : [];
    old.items = nodes.map((node, index) => node ?? (edited[index] || nodeOf(document, value[index])));
    for (const [index, item] of value.entries()) put(document, [...path, index], item);
  } else {
    const { comment, commentBefore } = isNode(old) ? old : ({} as Partial<Node>);
    const isNewSection = !document.has(path[0]);
    document.setIn(path, Object.assign(nodeOf(document, value), { comment, commentBefore }));
    if (isNewSection) spaceOut(document);
  }
}

/** A map that this leaves empty goes too. */
function remove(document: Document, path: Path): void {
  if (!document.hasIn(path)) return;
  document.deleteIn(path);
  const around = path.length > 1 && document.getIn(path.slice(0, -1), true);
  if (isMap(around) && around.items.length === 0) remove(document, path.slice(0, -1));
}

/** A value that an anchor shares would change in several places, or in none. */
function refuseShared(document: Document, path: Path): void {
  const isShared = (node: unknown) => isAlias(node) || (isNode(node) && node.anchor) || (isMap(node) && node.has("<<"));
  let found = path.some((_, index) => isShared(document.getIn(path.slice(0, index + 1), true)));
  const old = document.getIn(path, true);
  if (isNode(old)) visit(old, (_, node) => void (found ||= Boolean(isShared(node))));
  if (found) throw new Refusal("invalid", `${path.join(".")} uses a YAML anchor, so change it in the YAML itself.`);
}

function refuseMisshapen(document: Document, path: Path): void {
  for (const [index, key] of path.entries()) {
    const around = document.getIn(path.slice(0, index), true);
    if (around !== undefined && !(typeof key === "number" ? isSeq(around) : isMap(around)))
      throw new Refusal(
        "invalid",
        `${path.slice(0, index).join(".")} is of the wrong kind. Mend it in the YAML first.`,
      );
  }
}

/** What is small and flat goes on one line, as the presets write it. */
function nodeOf(document: Document, value: unknown): Node {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Collection(_, collection) {
      const data = collection.toJSON() as object;
      const isFlat = Object.values(data).every((each) => typeof each !== "object");
      collection.flow = isFlat && !("name" in data) && JSON.stringify(data).length < 70;
    },
  });
  return node;
}

function spaceOut(document: Document): void {
  const last = isMap(document.contents) ? document.contents.items.at(-1) : undefined;
  if (last)
    last.key = Object.assign(isScalar(last.key) ? last.key : document.createNode(last.key), { spaceBefore: true });
}
