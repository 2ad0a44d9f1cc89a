import { randomUUID } from "node:crypto";
import PQueue from "p-queue";
import { type Called, redacted } from "../../core/budgets/calls.ts";
import type { Repository } from "../../core/forge/repository.ts";
import { Journal } from "../../core/journals/journal.ts";
import type { Step } from "../../core/journals/step.ts";
import { noteRead } from "../../core/links/read.ts";
import type { ModelRequest } from "../../core/models/model.ts";
import type { Services } from "../../core/services.ts";
import { matchesName } from "../../policies/patterns.ts";
import type { RoleDefinition } from "../../policies/role.ts";
import { failureOf, runAgent } from "../../workers/agent/loop.ts";
import { ToolError, toolsFor } from "../../workers/agent/tool.ts";
import type { LocalSandbox } from "../../workers/feature/terminal.ts";
import { systemPrompt } from "../../workers/session/prompt.ts";
import { pinScope } from "../../workers/tools/reading.ts";
import { repositoryTools } from "../code/index.ts";
import type { Task } from "./plan.ts";
import type { Executor } from "./review.ts";
import { type Outcome, outcomeOf, submitTools } from "./submit.ts";
import { noteRun, tryCommand } from "./trials/reproduction.ts";
import type { Ground, Sandbox } from "./trials/sandbox.ts";

type Means = Pick<Services, "models" | "log" | "redact"> & { sandbox?: LocalSandbox };

type Context = { services: Means; role: RoleDefinition; journal: Journal };

const VOICE = "Write in English, in Markdown.";

/** Does a review's tasks in this process, with the Roles, tools and loop that Sessions have, and stores nothing. */
export class LocalExecutor implements Executor {
  readonly usage = { calls: 0, inputTokens: 0, outputTokens: 0 };
  /** The record of the addresses that its tools have shown. */
  readonly read: Step[] = [];

  constructor(
    readonly repository: Repository,
    private readonly services: Means,
    private readonly roles: RoleDefinition[],
    private readonly onStage: (name: string, tasks: number) => void,
  ) {}

  get sandbox(): Sandbox | undefined {
    const { sandbox } = this.services;
    if (!sandbox) return undefined;
    return {
      state: async () => "ready",
      run: (_, trials) => {
        this.onStage("running", trials.length);
        return new PQueue({ concurrency: 1 }).addAll(trials.map((trial) => () => sandbox.run("checks", trial)));
      },
    };
  }

  once<Value>(_name: string, make: () => Promise<Value>): Promise<Value> {
    return make();
  }

  run(name: string, scope: Ground, tasks: Task[]): Promise<Outcome[]> {
    if (tasks.length > 0) this.onStage(name, tasks.length);
    return Promise.all(tasks.map((task) => this.#carryOut(task, scope)));
  }

  async #carryOut({ role: name, text }: Task, scope: Ground): Promise<Outcome> {
    const role = this.roles.find((each) => each.name === name);
    if (!role) return { failure: { reason: `there is no Role "${name}"` } };
    const system = systemPrompt({ role: role.prompt, voice: VOICE });
    const { services } = this;
    const journal = new Journal(name, undefined);
    journal.add({ kind: "system", text: system }, pinScope(scope), { kind: "input", text });
    const readers = repositoryTools<Context>(async (_, { repo, ref }) => {
      if (repo) throw new ToolError("Only this repository can be read, so leave out `repo`.");
      const at = ref && ref !== "HEAD" ? await this.repository.resolve(ref) : scope.sha;
      return { repository: this.repository, sha: at, note: (shown: string) => this.read.push(...noteRead(shown)) };
    });
    const tools = [...readers, ...submitTools].filter((tool) => matchesName(role.tools, [tool.name]));
    const ending = await runAgent({
      services,
      journal,
      origin: { requester: null },
      signal: new AbortController().signal,
      tier: role.tier,
      limits: role.limits,
      tools: [...tools, ...this.#trying(scope)],
      context: { services, role, journal },
      ask: (request) => this.#ask({ ...request, messages: redacted(request.messages, services.redact), urgent: false }),
    }).catch(failureOf);
    return outcomeOf(journal.steps, ending);
  }

  #trying({ sha, mayRun }: Ground) {
    const { sandbox } = this.services;
    if (!sandbox || !mayRun) return [];
    const id = randomUUID();
    const tool = toolsFor<Context>()({
      ...tryCommand,
      run: async ({ command }, { journal }) => noteRun(journal, command, await sandbox.run(id, { at: sha, command })),
    });
    return [tool];
  }

  async #ask(request: ModelRequest): Promise<Called> {
    const began = Date.now();
    const { answer, usage } = await this.services.models.complete(request);
    this.usage.calls += 1;
    this.usage.inputTokens += usage.inputTokens;
    this.usage.outputTokens += usage.outputTokens;
    return { answer, tokens: usage.inputTokens + usage.outputTokens, durationMs: Date.now() - began };
  }
}
