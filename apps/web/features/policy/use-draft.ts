import { structuredPatch } from "diff";
import { use, useCallback, useEffect, useState } from "react";
import { Visitor } from "../shell/visitor.ts";

export type Version = { version: number; source: string; author: string };

type Edit = { base: Version; source: string };

export type Draft = ReturnType<typeof useDraft>;

const storedAt = (key: string) => JSON.parse(sessionStorage.getItem(key) ?? "null") as Edit | null;

/** An edit of a versioned text. It is its author's until they sign out or close the tab, whatever others save meanwhile. */
export function useDraft(name: string, { version, source, author }: Version) {
  const latest = { version, source, author };
  const key = `heddle draft ${use(Visitor)} ${name}`;
  const [kept, setKept] = useState<Edit | null>(null);
  // Stored first, since a change may come back from the server after its page was left.
  const keep = useCallback(
    (edit: Edit | null) => {
      sessionStorage.setItem(key, JSON.stringify(edit));
      setKept(edit);
    },
    [key],
  );

  useEffect(() => setKept(storedAt(key)), [key]);
  useEffect(() => {
    if (kept?.source === source) keep(null);
  }, [keep, kept, source]);

  const edit = kept && kept.source !== source ? kept : null;
  const base = edit?.base ?? latest;
  return {
    latest,
    base,
    source: edit?.source ?? source,
    isChanged: edit !== null,
    isBehind: base.version !== version,
    write: (text: string) => keep({ base: storedAt(key)?.base ?? latest, source: text }),
    /** Makes this text an edit of the latest version. */
    rebase: (text: string) => keep({ base: latest, source: text }),
    discard: () => keep(null),
  };
}

export const diffOf = (from: string, to: string): string =>
  structuredPatch("", "", from, to, "", "", { context: 2 })
    .hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines.filter((line) => !line.startsWith("\\"))])
    .join("\n");
