import type { Services } from "../../core/services.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { Policy } from "../../policies/schema.ts";
import type { SessionContext } from "../../workers/feature/session-tool.ts";

const IN_SANDBOX = ["view_file", "search_files", "edit_file", "write_file", "run_command"];

/** None of these leaves a trace outside. */
const PRIVATE_TOOLS = [
  ...IN_SANDBOX,
  ...`check_command stop_command list_files read_file search_code search_commits read_commit search_issues read_issue
    read_diff list_checks read_check_log open recall pin`.split(/\s+/),
];

/** An attempt and its stages have their own tools, grants and budget, until somebody takes it up. */
export async function inAttempt(context: SessionContext): Promise<SessionContext> {
  const { services, session, role } = context;
  const mayBe = !session.requester && (session.parentId !== null || session.kind === "run");
  if (!mayBe || (await services.store.db.attempt.count({ where: { id: session.rootId } })) === 0) return context;
  const tools = PRIVATE_TOOLS.filter((name) => matchesName(role.tools, [name]));
  return { ...context, isPrivate: true, role: { ...role, tools }, services: forAttempt(services) };
}

/** The sandbox is lent after the policy's own grants, so any of those still holds. */
function forAttempt(services: Services): Services {
  const { live } = services;
  return {
    ...services,
    live: {
      ...live,
      get dollarCeilings() {
        const others = live.dollarCeilings.filter((setting) => setting !== "budgets.session");
        return others.includes("ahead.budget") ? [...others, "budgets.session"] : others;
      },
      get policy(): Policy {
        const { grants, budgets, ahead } = live.policy;
        return {
          ...live.policy,
          grants: [...grants, { tools: IN_SANDBOX, for: ["unasked"], do: "allow" }],
          budgets: { ...budgets, session: ahead.budget },
        };
      },
    },
  };
}
