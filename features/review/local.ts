import type { Repository } from "../../core/forge/repository.ts";
import type { Step } from "../../core/journals/step.ts";
import { noteRead } from "../../core/links/read.ts";
import type { Message } from "../../core/models/model.ts";
import { promptTokens } from "../../core/models/tokens.ts";
import type { Services } from "../../core/services.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { RoleDefinition } from "../../policies/role.ts";
import { roomOf } from "../../workers/agent/compaction.ts";
import { toMessages } from "../../workers/agent/context.ts";
import { type Ending, failureOf } from "../../workers/agent/loop.ts";
import { nextMove } from "../../workers/agent/moves.ts";
import { notes } from "../../workers/agent/notes.ts";
import { callTool } from "../../workers/agent/run-tool.ts";
import { squeeze } from "../../workers/agent/squeeze.ts";
import { type Tool, ToolError, toolSpec } from "../../workers/agent/tool.ts";
import { systemPrompt } from "../../workers/session/prompt.ts";
import { pinScope } from "../../workers/tools/scope.ts";
import { repositoryTools } from "../code/index.ts";
import type { Task } from "./plan.ts";
import type { Desk } from "./review.ts";
import { type Outcome, outcomeOf, submitTools } from "./submit.ts";

type Means = Pick<Services, "models" | "log" | "redact">;

type Context = { services: Means; role: RoleDefinition; journal: { steps: Step[] } };

const VOICE = "Write in English, in Markdown.";

/** Does a review's tasks in this process, with the Roles, tools and moves that Sessions have, and stores nothing. */
export class LocalDesk implements Desk {
  readonly usage = { calls: 0, inputTokens: 0, outputTokens: 0 };
  /** The record of the addresses that its tools have shown. */
  readonly read: Step[] = [];

  constructor(
    readonly repository: Repository,
    private readonly services: Means,
    private readonly roles: RoleDefinition[],
    private readonly onStage: (name: string, tasks: number) => void,
  ) {}

  once<Value>(_name: string, make: () => Promise<Value>): Promise<Value> {
    return make();
  }

  run(name: string, sha: string, tasks: Task[]): Promise<Outcome[]> {
    if (tasks.length > 0) this.onStage(name, tasks.length);
    return Promise.all(tasks.map((task) => this.#carryOut(task, sha)));
  }

  async #carryOut({ role: name, text }: Task, sha: string): Promise<Outcome> {
    const role = this.roles.find((each) => each.name === name);
    if (!role) return { failure: { reason: `there is no Role "${name}"` } };
    const system = systemPrompt({ role: role.prompt, voice: VOICE });
    const steps: Step[] = [{ kind: "system", text: system }, pinScope({ sha }), { kind: "input", text }];
    const readers = repositoryTools<Context>(async (_, { repo, ref }) => {
      if (repo) throw new ToolError("Only this repository can be read, so leave out `repo`.");
      const at = ref && ref !== "HEAD" ? await this.repository.resolve(ref) : sha;
      return { repository: this.repository, sha: at, note: (shown: string) => this.read.push(...noteRead(shown)) };
    });
    const tools = [...readers, ...submitTools].filter((tool) => matchesName(role.tools, [tool.name]));
    const ending = await this.#loop({ services: this.services, role, journal: { steps } }, tools).catch(failureOf);
    return outcomeOf(steps, ending);
  }

  async #loop(context: Context, tools: Tool<Context>[]): Promise<Ending> {
    const { services, role, journal } = context;
    for (;;) {
      const move = nextMove(journal.steps, role.limits);
      if (move.do === "think") journal.steps.push(await this.#think(context, tools));
      else if (move.do === "repair") journal.steps.push({ kind: "repair", text: notes[move.fault] });
      else if (move.do === "say") journal.steps.push({ kind: "said" });
      else if (move.do !== "call") return move;
      else journal.steps.push((await callTool({ services, tools, context, tier: role.tier }, move.call)).step);
    }
  }

  async #think(
    { services: { models, redact }, role: { tier }, journal }: Context,
    tools: Tool<Context>[],
  ): Promise<Step> {
    const began = Date.now();
    const specs = tools.map(toolSpec);
    const room = roomOf(journal.steps, models.limits(tier)) - promptTokens([], specs);
    const messages = squeeze(toMessages(journal.steps), room, false).map(
      (message): Message => ({ ...message, text: redact(message.text) }),
    );
    const signal = new AbortController().signal;
    const { answer, usage } = await models.complete({ tier, messages, tools: specs, urgent: false, signal });
    this.usage.calls += 1;
    this.usage.inputTokens += usage.inputTokens;
    this.usage.outputTokens += usage.outputTokens;
    return { kind: "answer", answer, tokens: usage.inputTokens + usage.outputTokens, durationMs: Date.now() - began };
  }
}
