import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { packagePath } from "../../../../core/package-path.ts";

const LEVELS = ["read", "write", "admin"];

export const permissions = z.record(z.string(), z.string()).default({});
/** What an App asks for, or what an installation has accepted of that. */
const grants = z.object({ permissions, events: z.array(z.string()).default([]) });
const owner = z.object({ login: z.string().optional(), type: z.string().optional() }).nullish();
export const itself = grants.extend({ slug: z.string(), owner, html_url: z.string().optional() });
export const installation = grants.extend({
  account: owner,
  html_url: z.string().optional(),
  suspended_at: z.string().nullish(),
});

export type Permissions = z.infer<typeof permissions>;
export type Grants = z.infer<typeof grants>;
type Itself = z.infer<typeof itself>;

/** What app.yml asks for. */
export function wantedGrants(): Grants {
  const manifest = parse(readFileSync(packagePath("app.yml"), "utf8")) as Record<string, unknown>;
  return grants.parse({ permissions: manifest.default_permissions, events: manifest.default_events });
}

export const lacking = (held: Permissions, wanted: Permissions): string[] =>
  Object.entries(wanted)
    .filter(([name, level]) => LEVELS.indexOf(held[name] ?? "") < LEVELS.indexOf(level))
    .map(([name, level]) => `${name} (${level})`);

export const lacks = (has: Grants, wanted: Grants): Record<keyof Grants, string[]> => ({
  permissions: lacking(has.permissions, wanted.permissions),
  events: wanted.events.filter((event) => !has.events.includes(event)),
});

/** An installation on a person's account is given none of an organisation's permissions, of which Heddle asks for one. */
export function grantable({ account }: z.infer<typeof installation>, wanted: Permissions): Permissions {
  return Object.fromEntries(Object.entries(wanted).filter(([name]) => name !== "members" || account?.type !== "User"));
}

export function settingsPage(webUrl: string, { owner, slug }: Itself): string {
  return `${webUrl}${owner?.type === "Organization" ? `/organizations/${owner.login}` : ""}/settings/apps/${slug}`;
}

/** A permission is first added to the App, and reaches an installation once that one's owner has accepted it. */
export function howToGrant(webUrl: string, self: Itself, installed: z.infer<typeof installation>, wanted: Permissions) {
  const missing = lacking(installed.permissions, grantable(installed, wanted));
  if (missing.length === 0) return undefined;
  const steps =
    lacking(self.permissions, wanted).length > 0
      ? `The App's owner can add that at ${settingsPage(webUrl, self)}/permissions and then accept it at`
      : "The installation's owner can accept that at";
  return `The GitHub App has not been granted ${missing.join(", ")}. ${steps} ${installed.html_url}`;
}
