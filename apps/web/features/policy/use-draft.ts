import { structuredPatch } from "diff";
import { use, useEffect, useState } from "react";
import { Visitor } from "../shell/visitor.ts";

export type Version = { version: number; source: string; author: string };

type Edit = { base: Version; source: string };

export type Draft = ReturnType<typeof useDraft>;

/** An edit of a versioned text. It is its author's until they sign out or close the tab, whatever others save meanwhile. */
export function useDraft(name: string, { version, source, author }: Version) {
  const latest = { version, source, author };
  const key = `heddle draft ${use(Visitor)} ${name}`;
  const [kept, setKept] = useState<Edit | null>();

  useEffect(() => setKept(JSON.parse(sessionStorage.getItem(key) ?? "null") as Edit | null), [key]);
  useEffect(() => {
    if (kept === undefined) return;
    if (kept?.source === source) setKept(null);
    else sessionStorage.setItem(key, JSON.stringify(kept));
  }, [key, kept, source]);

  const edit = kept && kept.source !== source ? kept : null;
  const base = edit?.base ?? latest;
  return {
    latest,
    base,
    source: edit?.source ?? source,
    isChanged: edit !== null,
    isBehind: base.version !== version,
    write: (text: string) => setKept((now) => ({ base: now?.base ?? latest, source: text })),
    /** Makes this text an edit of the latest version. */
    rebase: (text: string) => setKept({ base: latest, source: text }),
    discard: () => setKept(null),
  };
}

export const diffOf = (from: string, to: string): string =>
  structuredPatch("", "", from, to, "", "", { context: 2 })
    .hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines.filter((line) => !line.startsWith("\\"))])
    .join("\n");
