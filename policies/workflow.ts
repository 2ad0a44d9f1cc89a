import { z } from "zod";
import { type Fault, nearest, parseDocumentAs } from "./document.ts";
import type { RoleDefinition } from "./role.ts";

/** The Role of a Run's own Session. */
export const CONDUCTOR = "conductor";

const name = z.string().regex(/^[a-z\d][a-z\d-]{0,39}$/, "use up to 40 lower-case letters, digits and hyphens");

const stageSchema = z.strictObject({
  name: name.describe("The name that the progress message shows. No two stages may share one."),
  role: z.string().min(1).describe("The Role that does the stage."),
  brief: z.string().trim().min(1).max(10_000).describe("What the Role is to do. It also gets the earlier reports."),
  gate: z
    .enum(["checks", "verdict", "approval"])
    .optional()
    .describe(
      "With `checks`, the repository's checks must pass on the change. With `verdict`, this Role judges the earlier work and changes nothing. With `approval`, a person must approve this stage's work.",
    ),
});

export const workflowSchema = z
  .strictObject({
    name: name.describe("The name that people run it by: up to 40 lower-case letters, digits and hyphens."),
    description: z.string().trim().min(1).max(300).describe("One line for the list of workflows."),
    result: z
      .enum(["report", "pull_request", "release"])
      .default("report")
      .describe(
        "Whether it ends by posting the last report that is not a verdict, with a pull request of the change, or with that report saved as a draft Release too.",
      ),
    rework: z.int().min(0).max(10).default(2).describe("How many times the gates together may send the work back."),
    stages: z
      .array(stageSchema)
      .min(1, "a workflow needs a stage")
      .max(12, "a workflow may have 12 stages")
      .describe("The stages, in order. Each is a fresh Session."),
  })
  .meta({ title: "A workflow of Heddle's" });

export type Workflow = z.infer<typeof workflowSchema>;

export type StageDefinition = Workflow["stages"][number];

/** Any stage but a verdict makes something. */
export const isWork = ({ gate }: { gate?: string | null }): boolean => gate !== "verdict";

export const hasChecks = ({ stages }: Workflow): boolean => stages.some(({ gate }) => gate === "checks");

export const needsCheckout = (workflow: Workflow): boolean => workflow.result === "pull_request" || hasChecks(workflow);

/** Throws a `DocumentError`. A stored one is read without `roles`. */
export const parseWorkflow = (source: string, roles?: RoleDefinition[]): Workflow =>
  parseDocumentAs(workflowSchema, source, ({ stages }) =>
    stages.flatMap((stage, index) => {
      const faults = { ...faultsAmong(stages, stage, index), ...(roles && faultOfRole(stage, roles)) };
      return Object.entries(faults).flatMap(([field, message]): Fault[] =>
        message ? [{ path: ["stages", index, field], message }] : [],
      );
    }),
  );

function faultsAmong(stages: StageDefinition[], stage: StageDefinition, index: number) {
  const written = !isWork(stage) && stages.find((each) => isWork(each) && each.role === stage.role);
  return {
    name:
      stages.findIndex(({ name }) => name === stage.name) < index && `an earlier stage is named "${stage.name}" too`,
    gate: index === 0 && !isWork(stage) && "a verdict needs an earlier stage to judge",
    role:
      written && `${stage.role} does the work of the stage "${written.name}", so another Role must give the verdict`,
  };
}

/** A review's Roles work only on a pull request's diff, and hand in findings. */
const fitsStage = ({ name, tools }: RoleDefinition) =>
  name !== CONDUCTOR && !tools.some((tool) => tool === "submit_review" || tool === "submit_verdicts");

function faultOfRole({ role: name }: StageDefinition, roles: RoleDefinition[]): { role: string } | undefined {
  const fitting = roles.filter(fitsStage).map((role) => role.name);
  if (fitting.includes(name)) return;
  return roles.some((role) => role.name === name)
    ? { role: `${name} cannot be a stage's Role. For a verdict there are inspector and tester` }
    : { role: `there is no Role "${name}". Did you mean "${nearest(name, fitting)}"?` };
}
