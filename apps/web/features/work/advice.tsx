import type { ReactNode } from "react";
import { visit } from "@/server/visit.ts";
import { TextLink } from "@/ui/index.ts";

const LACKS = {
  model: "Heddle has no model yet, so it cannot answer.",
  channel: "Heddle is connected to no repository or chat yet.",
  forge: "Heddle is not connected to GitHub yet.",
};

/** What an empty page advises. Where that could not work, it says what is missing instead. */
export async function Advice({ needs = ["model"], children }: { needs?: (keyof typeof LACKS)[]; children: ReactNode }) {
  const { overview, visitor } = await visit();
  const means = await overview.means();
  const lack = needs.find((need) => !means[need]);
  const remedy = visitor.isAdmin ? <TextLink href="/setup">Set that up.</TextLink> : "An admin can set that up.";
  return (
    <>
      {visitor.level === "viewer" && "You see only what your own accounts may read. "}
      {lack ? (
        <>
          {LACKS[lack]} {remedy}
        </>
      ) : (
        children
      )}
    </>
  );
}
