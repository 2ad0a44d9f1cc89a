import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Handler } from "../../core/http/handler.ts";
import { addressOf, createLimiter, RATES } from "../../core/http/limits.ts";
import { Refusal } from "../../policies/refusal.ts";
import { sensorNamed } from "../../policies/sensors.ts";
import type { Server } from "../../workers/feature/server.ts";
import { readingOf } from "./readings.ts";
import { isAuthentic, sensorSecret } from "./secrets.ts";
import { nowhere, storeReading, threadOfSensor } from "./sensors.ts";

const MAX_BODY_BYTES = 1024 * 1024;

const tooMany = (http: Context, seconds: number, cause: string) =>
  http.text(`${cause}\n`, 429, { "retry-after": String(seconds) });

/** Everything under `/sensors/`. It answers 2xx only once the Event is stored. */
export function createSensors({ services, env, secret }: Server): Handler {
  const { log, live } = services;
  const [wrong, rate] = [createLimiter(RATES.wrongSecret), createLimiter(RATES.sensor)];
  const app = new Hono<{ Bindings: HttpBindings }>({ strict: false });
  // The rest of such a body is never read, so its connection cannot carry another request.
  app.use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (http) => http.text("A body may take 1 MiB.\n", 413, { connection: "close" }),
    }),
  );

  app.post("/sensors/:name", async (http) => {
    const name = http.req.param("name");
    const sensor = sensorNamed(live.policy.sensors, name);
    const body = Buffer.from(await http.req.arrayBuffer());
    // One answer for both, so that it does not give away which sensors exist.
    if (
      !sensor ||
      sensor.calendar ||
      !isAuthentic(sensor, sensorSecret(env, secret, name, sensor), http.env.incoming.headers, body)
    ) {
      const cause = "The policy has no such sensor, or this lacks its signature or secret.";
      const seconds = wrong.take(addressOf(http.env.incoming));
      return seconds > 0 ? tooMany(http, seconds, cause) : http.text(`${cause}\n`, 401);
    }
    const seconds = rate.take(name);
    if (seconds > 0) return tooMany(http, seconds, "This sensor has sent too many requests.");

    const reading = readingOf(sensor.format, body);
    const thread = await threadOfSensor(services, name, sensor);
    if (!thread) return http.text(`${nowhere(name, sensor)}\n`, 503);
    const stored = await storeReading(services, name, sensor, thread, reading);
    if (stored) return http.json({ eventId: stored.eventId }, stored.isRepeat ? 200 : 202);
    return tooMany(http, 60, `This sensor has sent its ${sensor.per_minute} Events for this minute.`);
  });

  app.all("/sensors/:name", (http) => http.text("This path takes POST.\n", 405, { allow: "POST" }));
  app.onError((err, http) => {
    if (err instanceof Refusal) return http.text(`${err.message}\n`, 400);
    log.error({ err }, "Could not store a sensor's Event");
    return http.text("This was not stored. Send it again.\n", 503);
  });
  return getRequestListener(app.fetch, { overrideGlobalObjects: false });
}
