import type { Services } from "../../core/services.ts";
import { UNFINISHED } from "../../core/tasks/tasks.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { Policy } from "../../policies/schema.ts";
import { CONDUCTOR } from "../../policies/workflow.ts";
import type { SessionContext } from "../tools/context.ts";

const IN_SANDBOX = ["view_file", "search_files", "edit_file", "write_file", "run_command"];

/** None of these leaves a trace outside. */
const PRIVATE_TOOLS = [
  ...IN_SANDBOX,
  ...`check_command stop_command list_files read_file search_code search_commits read_commit search_issues read_issue
    read_diff list_checks read_check_log open recall pin give_verdict`.split(/\s+/),
];

/** What its part in larger work changes for a Session: a judge or a task's doer gets a tool, an attempt its own terms. */
export async function inRun(context: SessionContext): Promise<SessionContext> {
  const { services, session, role } = context;
  const { db } = services.store;
  if (!session.parentId && role.name !== CONDUCTOR) {
    const where = { sessionId: session.id, state: { in: UNFINISHED } };
    const hasTask = session.requester !== null && (await db.task.count({ where })) > 0;
    return hasTask ? { ...context, hasTask, role: { ...role, tools: [...role.tools, "leave_task_open"] } } : context;
  }
  const isJudge = (await db.stage.count({ where: { id: session.id, gate: "verdict" } })) > 0;
  const tools = isJudge ? [...role.tools, "give_verdict"] : role.tools;
  if (session.requester || (await db.attempt.count({ where: { id: session.rootId } })) === 0)
    return { ...context, isJudge, role: { ...role, tools } };
  return {
    ...context,
    isJudge,
    isPrivate: true,
    role: { ...role, tools: PRIVATE_TOOLS.filter((name) => matchesName(tools, [name])) },
    services: forAttempt(services),
  };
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
