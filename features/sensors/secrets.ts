import { createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Secret } from "../../core/config/secret.ts";
import type { Environment } from "../../core/config/settings.ts";
import { isSame } from "../../core/hash.ts";
import type { Sensor } from "../../policies/sensors.ts";

/** For a sender that chooses its own secret. */
const secretSetting = (name: string): string => `HEDDLE_SENSOR_${name.toUpperCase().replaceAll("-", "_")}_SECRET`;

/** Derived from the server's own, so that neither the policy nor the database holds it. Redaction knows the prefix. */
export const sensorSecret = (env: Environment, secret: Secret, name: string, sensor: Sensor): string =>
  env[secretSetting(name)]?.trim() || `hdl_${secret(`sensor ${name} ${sensor.secret_version}`).toString("base64url")}`;

export function isAuthentic(sensor: Sensor, secret: string, headers: IncomingHttpHeaders, body: Buffer): boolean {
  if (sensor.format === "alertmanager") return isSame(passwordIn(headers.authorization), secret);
  const given = String(headers[sensor.signature_header.toLowerCase()] ?? "").replace(/^sha256=/i, "");
  const digest = createHmac("sha256", secret).update(body).digest();
  return isSame(given.toLowerCase(), digest.toString("hex")) || isSame(given, digest.toString("base64"));
}

function passwordIn(authorization = ""): string {
  const [, scheme = "", value = ""] = /^(bearer|basic) +(.+)$/i.exec(authorization) ?? [];
  const decoded = Buffer.from(value, "base64").toString();
  return scheme.toLowerCase() === "basic" ? decoded.replace(/^[^:]*:/, "") : value;
}
