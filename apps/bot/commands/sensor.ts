import type { Command } from "commander";
import { readSecret } from "../../../core/config/secret.ts";
import { loadEnvironment } from "../../../core/config/settings.ts";
import { sensorSecret } from "../../../core/sensors/secrets.ts";
import { Refusal } from "../../../policies/refusal.ts";
import { sensorNamed } from "../../../policies/sensors.ts";
import { withServices } from "./database.ts";
import { examples, JSON_FLAG, type Json } from "./options.ts";
import { report } from "./output.ts";

export function register(program: Command): void {
  program
    .command("sensor")
    .description("print the secret of one of the policy's sensors, and where to send to it")
    .argument("<name>")
    .option(...JSON_FLAG)
    .addHelpText("after", examples("heddle sensor alerts > alerts.secret", "heddle sensor deploys --json"))
    .action((name: string, options: Json) =>
      withServices(async ({ live }, settings) => {
        const sensor = sensorNamed(live.policy.sensors, name);
        if (!sensor) {
          const names = Object.keys(live.policy.sensors).join(", ") || "none";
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
