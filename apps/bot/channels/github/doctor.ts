import { z } from "zod";
import type { ChannelHost } from "../../../../core/channels/channel.ts";
import { attempt, type Check, fail, ok, warn } from "../../../../core/health/check.ts";
import type { Log } from "../../../../core/logs/log.ts";
import type { App } from "./app.ts";
import { createConnection } from "./connection.ts";
import { ignoring } from "./errors.ts";
import { type Grants, grantable, installation, itself, lacks, settingsPage, wantedGrants } from "./grants.ts";
import { allPages } from "./request.ts";
import type { Settings } from "./settings.ts";

const WEBHOOK_PATH = "/api/github/webhooks";
/** Without these Heddle can answer nothing. The rest each cost one feature. */
const VITAL = ["issues", "pull_requests", "metadata", "issue_comment", "pull_request"];

const installations = installation.array();
const hook = z.object({ url: z.string().nullish(), content_type: z.string().nullish(), secret: z.string().nullish() });
const deliveries = z.array(
  z.object({ guid: z.string(), delivered_at: z.string(), status: z.string(), status_code: z.number().nullish() }),
);

export async function check(settings: Settings, publicUrl: string | undefined, log: Log): Promise<Check[]> {
  // Asking as the App takes nothing else of a host.
  const { app } = createConnection(settings, { log } as ChannelHost);
  const isPolling = !settings.webhookSecret;
  const wanted = wantedGrants();

  async function look(): Promise<Check[]> {
    const { data: self } = await app.ask({ route: "GET /app", schema: itself });
    const page = settingsPage(settings.webUrl, self);
    const lacking = lacks(self, wanted);
    const rest = await Promise.all([
      attempt("installations", () => checkInstallations(app, self, isPolling)),
      isPolling ? [] : attempt("webhook", () => checkWebhook(app, page, publicUrl)),
      isPolling ? [] : attempt("deliveries", () => checkDeliveries(app, page)),
    ]);
    return [
      ok(
        "app",
        `Signed in as the App ${self.slug}. ${isPolling ? "With no WEBHOOK_SECRET, Heddle polls." : "It takes webhooks."}`,
      ),
      checkGrant("permissions", lacking.permissions, page),
      ...(isPolling ? [] : [checkGrant("events", lacking.events, page)]),
      ...rest.flat(),
    ];
  }
  const fix = "APP_ID and the private key must be those of one App, and this machine's clock right to a minute.";
  const isEnterprise = settings.webUrl !== "https://github.com";
  return attempt("app", look, isEnterprise ? `${fix} An Enterprise Server's GITHUB_API_URL ends in /api/v3.` : fix);
}

function checkGrant(kind: keyof Grants, lacking: string[], page: string): Check {
  if (lacking.length === 0) return ok(kind, `It has all the ${kind} of app.yml.`);
  const isVital = lacking.some((name) => VITAL.includes(name.split(" ")[0] ?? ""));
  return (isVital ? fail : warn)(
    kind,
    `It lacks these ${kind}: ${lacking.join(", ")}.`,
    `Add them at ${page}/permissions`,
  );
}

/** A change to the App reaches an installation only once its owner has accepted it. */
async function checkInstallations(app: App, self: z.infer<typeof itself>, isPolling: boolean): Promise<Check[]> {
  const all = await allPages((parameters) =>
    app.ask({ route: "GET /app/installations", parameters, schema: installations }),
  );
  const name = "installations";
  if (all.length === 0)
    return [fail(name, "It is installed nowhere.", `Install it at ${self.html_url}/installations/new`)];
  const faults = all.flatMap((each) => {
    const where = `The installation on ${each.account?.login ?? "an enterprise"}`;
    if (each.suspended_at) return [warn(name, `${where} is suspended.`, `Unsuspend it at ${each.html_url}`)];
    const lacking = lacks(each, { ...self, permissions: grantable(each, self.permissions) });
    const unaccepted = [...lacking.permissions, ...(isPolling ? [] : lacking.events)];
    if (unaccepted.length === 0) return [];
    return [warn(name, `${where} has not accepted ${unaccepted.join(", ")}.`, `Its owner can, at ${each.html_url}`)];
  });
  const accounts = all.slice(0, 10).map(({ account }) => account?.login ?? "an enterprise");
  const more = all.length > accounts.length ? ` and ${all.length - accounts.length} more` : "";
  return faults.length > 0 ? faults : [ok(name, `It is installed on ${accounts.join(", ")}${more}.`)];
}

async function checkWebhook(app: App, page: string, publicUrl?: string): Promise<Check[]> {
  const answer = await app.ask({ route: "GET /app/hook/config", schema: hook }).catch(ignoring("not_found"));
  const { url, content_type: type, secret } = answer?.data ?? {};
  const right = `${publicUrl ?? "https://YOUR-SERVER"}${WEBHOOK_PATH}`;
  const name = "webhook";
  if (!url)
    return [
      fail(
        name,
        "The App has no webhook.",
        `Turn it on at ${page} with the URL ${right}, or unset WEBHOOK_SECRET to poll.`,
      ),
    ];
  const faults = [
    !secret &&
      fail(name, "The App signs no webhook, so Heddle refuses each.", `Enter WEBHOOK_SECRET's value at ${page}`),
    type === "form" &&
      fail(
        name,
        "The App sends forms, and Heddle takes JSON.",
        "Set content_type to json, with PATCH /app/hook/config.",
      ),
    (publicUrl ? url !== right : !url.endsWith(WEBHOOK_PATH)) &&
      warn(name, `Webhooks go to ${url}.`, `Unless that passes them on, enter ${right} at ${page}`),
  ].filter((check) => check !== false);
  return faults.length > 0 ? faults : [ok(name, `Webhooks go to ${url}.`)];
}

const FIXES: Record<number, string> = {
  401: "WEBHOOK_SECRET must be the App's webhook secret. Enter one value in both, and restart Heddle.",
  403: "The Heddle that answers has no WEBHOOK_SECRET, or a proxy refuses GitHub. Restart Heddle, and check the proxy.",
  404: `The webhook's URL must end in ${WEBHOOK_PATH}, and lead to a process that runs the web.`,
  413: "Let the reverse proxy take bodies of 25 MB.",
  503: "Heddle could not store them, or the proxy did not reach it. Check the database, and Heddle's log.",
};

async function checkDeliveries(app: App, page: string): Promise<Check[]> {
  const call = { route: "GET /app/hook/deliveries", parameters: { per_page: 100 }, schema: deliveries };
  const tries = (await app.ask(call).catch(ignoring("not_found")))?.data ?? [];
  const name = "deliveries";
  const [latest] = tries;
  if (!latest)
    return [
      warn(name, "GitHub has sent no webhook lately.", `Check that it is Active at ${page}, then comment on an issue.`),
    ];

  const hasArrived = ({ status_code: code }: typeof latest) => Math.floor((code ?? 0) / 100) === 2;
  const arrived = new Set(tries.filter(hasArrived).map(({ guid }) => guid));
  const total = new Set(tries.map(({ guid }) => guid)).size;
  if (!hasArrived(latest)) {
    const fix =
      FIXES[latest.status_code ?? 0] ?? "Heddle must be running, and reached from the internet at the webhook's URL.";
    return [fail(name, `The latest webhook failed, at ${latest.delivered_at}: ${latest.status}.`, fix)];
  }
  if (arrived.size === total) return [ok(name, `Recent webhooks have all arrived (${total}).`)];
  const fix = `A running Heddle asks for them again, for three days. See ${page}/advanced`;
  return [warn(name, `Webhooks arrive now, but ${total - arrived.size} of the latest ${total} did not.`, fix)];
}
