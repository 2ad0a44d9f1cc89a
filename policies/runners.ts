import { z } from "zod";
import { matchesName, oneOrMore, patternWithChannel } from "./patterns.ts";

const PACKAGE_HOSTS = `registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com pypi.org files.pythonhosted.org
  proxy.golang.org sum.golang.org index.crates.io static.crates.io rubygems.org index.rubygems.org`.split(/\s+/);

const hosts = z
  .array(
    z
      .string()
      .toLowerCase()
      .regex(/^(?:\*|(?:\*\.)?[a-z\d][a-z\d.-]*(?::\d+)?)$/, "write a host, such as pypi.org or *.example.com:8443"),
  )
  .max(200);

export const DEFAULT_LIMITS = { memoryMb: 16_384, diskMb: 51_200, processes: 4096 };

const whole = (least: number, most = 2 ** 30) =>
  z
    .int("write a whole number with no unit or separators")
    .min(least, `write at least ${least}`)
    .max(most, `write at most ${most}`);

const terms = {
  labels: z.array(z.string()).describe("The labels that a Runner must have to take the work."),
  minutes: z.number().positive().max(360).describe("How long one command may take."),
  memory_mb: whole(32).describe(
    "The memory of all of a command's processes and its `/dev/shm`, in MB. Default: three quarters of the Runner's, and at most `16384`.",
  ),
  disk_mb: whole(1).describe("The disk that a Session's checkout, home folder and `/tmp` may take together, in MB."),
  processes: whole(16, 2 ** 22).describe("How many processes and threads a command may have at once."),
  hosts: hosts.describe(
    "The hosts that commands may reach. `*` is any public host. Ports 80 and 443 are open, unless an entry names another. A private address, such as a mirror's, is always refused.",
  ),
  setup_hosts: hosts.describe("The hosts that the setup step may reach."),
};

export const runnersSchema = z.strictObject({
  local: z
    .boolean()
    .default(true)
    .describe(
      "Whether each server starts a Runner of its own. That has the label `local`, and leaves after ten idle minutes.",
    ),
  require_sandbox: z.boolean().default(true).describe("If false, a Runner with no sandbox runs commands without one."),
  labels: terms.labels.default([]),
  minutes: terms.minutes.default(15),
  memory_mb: terms.memory_mb.optional(),
  disk_mb: terms.disk_mb.default(DEFAULT_LIMITS.diskMb),
  processes: terms.processes.default(DEFAULT_LIMITS.processes),
  hosts: terms.hosts.default([]),
  setup_hosts: terms.setup_hosts.default(PACKAGE_HOSTS),
  places: z
    .array(
      z
        .strictObject(terms)
        .partial()
        .extend({
          place: oneOrMore(patternWithChannel).describe("The repositories or chats that these terms are for."),
        }),
    )
    .default([])
    .describe("Other terms for some repositories or chats. The first that matches replaces the values that it gives."),
});

type RunnersPolicy = z.infer<typeof runnersSchema>;

/** On what terms commands run in the Place of these names. */
export const termsFor = (policy: RunnersPolicy, names: string[]) => ({
  ...policy,
  ...policy.places.find(({ place }) => matchesName(place, names)),
});

/** Whether commands there can read more than the packages that the setup step fetches anyway. */
export const reachesWeb = (policy: RunnersPolicy, names: string[]): boolean =>
  termsFor(policy, names).hosts.some((host) => !PACKAGE_HOSTS.includes(host));
