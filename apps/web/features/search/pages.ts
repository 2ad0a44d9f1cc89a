import { groupsFor } from "@/features/shell/navigation.ts";
import type { Level } from "../../../../core/rights/levels.ts";

/** What people may call a page, beside its name. */
const ALSO: Record<string, string> = {
  "/": "home dashboard health spend cost",
  "/activity": "feed receipts explain why",
  "/threads": "talk chat conversations",
  "/findings": "reviews",
  "/memory": "memories forget remember",
  "/policies": "rules grants shadow yaml",
  "/roles": "prompts skills",
  "/schedules": "reminders cron",
  "/tasks": "plans board workflows ahead attempts",
  "/settings/connections": "github slack telegram discord email model setup secrets",
  "/settings/people": "users accounts admins operators viewers",
  "/settings/budgets": "spend cost limits",
};

export function findPages(q: string, level: Level) {
  const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
  return groupsFor(level).flatMap((group) =>
    group.tabs.flatMap(({ label, href }) => {
      const words = `${group.label} ${label} ${ALSO[href] ?? ""}`.toLowerCase().split(" ");
      const fits = terms.length > 0 && terms.every((term) => words.some((word) => word.startsWith(term)));
      return fits ? { href, text: group.tabs.length > 1 ? `${group.label} › ${label}` : label } : [];
    }),
  );
}
