import type { Command } from "commander";
import { readSecret } from "../../../core/config/secret.ts";
import { getPolicyVersion } from "../../../core/policy/versions.ts";
import { examples, JSON_FLAG, type Json } from "../../../core/terminal/options.ts";
import { report } from "../../../core/terminal/output.ts";
import { sensorSecret } from "../../../features/sensors/secrets.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { parsePolicy } from "../../../policies/schema.ts";
import { sensorNamed } from "../../../policies/sensors.ts";
import { loadEnvironment } from "../settings.ts";
import { withStore } from "./database.ts";

export function register(program: Command): void {
  program
    .command("sensor")
    .description("print a sensor's secret and address")
    .argument("<name>", "one under `sensors` in the policy")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle sensor alerts > alerts.secret", "heddle sensor deploys --json"))
    .action((name: string, options: Json) =>
      withStore(async ({ db }, settings) => {
        const { sensors } = parsePolicy((await getPolicyVersion(db)).source);
        const sensor = sensorNamed(sensors, name);
        if (!sensor) {
          const names = Object.keys(sensors).join(", ") || "none";
          throw new Refusal("not_found", `The policy has no sensor "${name}" under \`sensors\`. It has: ${names}.`);
        }
        const secret = sensorSecret(loadEnvironment(), readSecret(settings), name, sensor);
        const url = `${settings.publicUrl ?? `http://localhost:${settings.port}`}/sensors/${name}`;
        report(options, { url, secret }, secret);
        const how =
          sensor.format === "json"
            ? `the body's HMAC-SHA256 under this secret in ${sensor.signature_header}`
            : "this secret as the bearer token or password";
        if (!options.json) console.error(`POST to ${url}, with ${how}.`);
      }),
    );
}
