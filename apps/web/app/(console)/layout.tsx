import type { ReactNode } from "react";
import { Mode } from "@/features/shell/mode.tsx";
import { Shell } from "@/features/shell/shell.tsx";
import { visit } from "@/server/visit.ts";

export default async function Console({ children }: { children: ReactNode }) {
  const heddle = await visit();
  const { actor, level, isAdmin } = heddle.visitor;
  return (
    <Shell actor={actor} level={level} notice={<Mode {...(await heddle.pause.get())} isAdmin={isAdmin} />}>
      {children}
    </Shell>
  );
}
