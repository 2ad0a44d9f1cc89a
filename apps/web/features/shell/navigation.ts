import {
  IconActivity,
  IconBell,
  IconBrain,
  IconChecklist,
  IconLayoutDashboard,
  IconScale,
  IconSettings,
  IconStack2,
} from "@tabler/icons-react";
import type { Level } from "../../../../core/rights/levels.ts";

/** `also` is another path under which the tab stays marked. */
type Tab = { label: string; href: string; also?: string };

type Group = { label: string; icon: typeof IconBell; tabs: [Tab, ...Tab[]]; hiddenFrom?: Level[] };

const tab = (label: string, href = `/${label.toLowerCase()}`, also?: string): Tab => ({ label, href, also });

const setting = (label: string, name = label.toLowerCase()) => tab(label, `/settings/${name}`);

/** Hiding is a courtesy: each operation checks the level itself. */
const GROUPS: Group[] = [
  { label: "Overview", icon: IconLayoutDashboard, tabs: [tab("Overview", "/")] },
  { label: "Activity", icon: IconActivity, tabs: [tab("Events", "/activity", "/events"), tab("Threads")] },
  {
    label: "Work",
    icon: IconChecklist,
    tabs: [tab("Sessions"), tab("Approvals"), tab("Tasks"), tab("Schedules"), tab("Findings"), tab("Artifacts")],
  },
  { label: "Memory", icon: IconBrain, tabs: [tab("Memory")] },
  { label: "Alerts", icon: IconBell, tabs: [tab("Alerts"), tab("Bulletins")], hiddenFrom: ["viewer"] },
  {
    label: "Policies",
    icon: IconScale,
    tabs: [tab("Policy", "/policies"), tab("History", "/policies/history"), tab("Roles")],
    hiddenFrom: ["viewer", "operator"],
  },
  {
    label: "Settings",
    icon: IconSettings,
    tabs: [
      tab("Connections", "/settings/connections"),
      ...["People", "Spaces", "Budgets", "Tokens", "Runners"].map((label) => setting(label)),
      setting("MCP servers", "mcp"),
      setting("Calendars"),
      setting("Queues"),
      setting("Audit log", "audit"),
    ],
    hiddenFrom: ["viewer", "operator"],
  },
  { label: "Queues", icon: IconStack2, tabs: [setting("Queues")], hiddenFrom: ["viewer", "admin"] },
];

export const groupsFor = (level: Level) => GROUPS.filter(({ hiddenFrom }) => !hiddenFrom?.includes(level));

/** The tab whose path is the longest that holds this one. */
export function locate(groups: Group[], path: string): { group: Group; tab: Tab } | undefined {
  const holds = (href?: string) => href !== undefined && (path === href || path.startsWith(`${href}/`));
  return groups
    .flatMap((group) => group.tabs.map((tab) => ({ group, tab })))
    .filter(({ tab }) => holds(tab.href) || holds(tab.also))
    .sort((a, b) => b.tab.href.length - a.tab.href.length)[0];
}
