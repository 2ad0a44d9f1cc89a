import type { Json } from "../../core/terminal/command.ts";
import { type Command } from "../../core/terminal/command.ts";
import { report } from "../../core/terminal/output.ts";
import { Refusal } from "../../policies/refusal.ts";
import { sensorNamed } from "../../policies/sensors.ts";
import type { Terminal } from "../../workers/feature/terminal.ts";
import { currentPolicy } from "../../workers/operations/reading.ts";
import { sensorSecret } from "./secrets.ts";

export function register(program: Command, { runOnStore }: Terminal): void {
  program
    .command("sensor")
    .description("print a sensor's secret and address")
    .argument("<name>", "one under `sensors` in the policy")
    .json()
    .examples("heddle sensor alerts > alerts.secret", "heddle sensor deploys --json")
    .action((name: string, options: Json) =>
      runOnStore(async (call) => {
        const { sensors } = (await currentPolicy(call.services)).inForce;
        const sensor = sensorNamed(sensors, name);
        if (!sensor) {
          const names = Object.keys(sensors).join(", ") || "none";
          throw new Refusal("not_found", `The policy has no sensor "${name}" under \`sensors\`. It has: ${names}.`);
        }
        if (sensor.calendar) throw new Refusal("invalid", `${name} follows a calendar, and so has no hook or secret.`);
        const secret = sensorSecret(call.env, call.secret, name, sensor);
        const url = `${call.origin}/sensors/${name}`;
        report(options, { url, secret }, secret);
        const how =
          sensor.format === "json"
            ? `the body's HMAC-SHA256 under this secret in ${sensor.signature_header}`
            : "this secret as the bearer token or password";
        if (!options.json) console.error(`POST to ${url}, with ${how}.`);
      }),
    );
}
