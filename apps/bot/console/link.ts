import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { parse } from "hono/utils/cookie";
import { ownName } from "../../../core/config/tenants.ts";
import { hashOf } from "../../../core/hash.ts";
import { CODE } from "../../../core/people/codes.ts";
import { recognise } from "../../../core/people/logins.ts";
import { LINK_PATH, linkSignedIn, openLink } from "../../../features/accounts/index.ts";
import { accountOf, authoriseUrl, CALLBACK_PATH, readClient } from "../channels/github/oauth.ts";
import { type Page, showPage } from "./link-page.ts";
import type { Shared } from "./service.ts";

const STATE = "link.";
const PAGE = new RegExp(`^${LINK_PATH}/(${CODE.source})$`);

const GONE: Page = {
  status: 410,
  title: "This link is used or has expired",
  lines: ["Say “link” to Heddle in a DM for a new one."],
};
const failed = (status: number, why: string): Page => ({
  status,
  title: "Nothing was linked",
  lines: [why, "Open the link in your chat again."],
});
const OTHER_BROWSER = failed(400, "This must begin and end in one browser, with cookies allowed.");

export const isLinking = ({ pathname, searchParams }: URL): boolean =>
  pathname.startsWith(`${LINK_PATH}/`) ||
  (pathname === CALLBACK_PATH && searchParams.get("state")?.startsWith(STATE) === true);

/** The page that links a chat account to GitHub, the press of its button, and the way back from GitHub. It signs nobody in. */
export async function serveLinking(shared: Shared, url: URL, request: IncomingMessage, response: ServerResponse) {
  const { services, connections } = shared;
  const { publicUrl: origin, store, log } = services;
  const cookie = `${ownName(shared.settings.tenant)}.link`;
  const client = readClient(connections.env);
  if (!client || !origin) return showPage(response, GONE);
  // Another site can neither read this cookie nor post with it, so only a press on the page leads to a link.
  const [heldCode, heldKey] = parse(request.headers.cookie ?? "", cookie)[cookie]?.split(".") ?? [];
  const stateOf = (key: string) => STATE + hashOf(["state", key]);
  const titleOf = (account: string) => services.titleOf(account.split(":")[0] ?? "");

  if (url.pathname === CALLBACK_PATH) {
    if (!heldCode || !heldKey || url.searchParams.get("state") !== stateOf(heldKey))
      return showPage(response, OTHER_BROWSER);
    const grant = url.searchParams.get("code");
    if (!grant) return showPage(response, failed(400, "You did not let GitHub say who you are."));
    const seen = await accountOf(client, { origin, verifier: heldKey }, grant).catch((err: unknown) =>
      log.warn({ err }, "GitHub did not say who was linking an account"),
    );
    if (!seen) return showPage(response, failed(502, "GitHub did not say who you are."));
    const linked = await linkSignedIn(services, heldCode, heldKey, (await recognise(store, [seen]))(seen));
    if (!linked) return showPage(response, GONE);
    const chat = titleOf(linked.holder);
    return showPage(
      response,
      linked.isLinked
        ? {
            title: `Linked with ${seen.id}`,
            lines: [`You can go back to ${chat}. Heddle goes on with anything that waited for this.`],
          }
        : { title: "One tap is left", lines: [`Go back to ${chat}, where Heddle asks whether you are ${seen.id}.`] },
    );
  }

  const code = PAGE.exec(url.pathname)?.[1];
  const known = heldCode === code ? heldKey : undefined;
  if (request.method === "POST") {
    if (!known || request.headers.origin !== new URL(origin).origin) return showPage(response, OTHER_BROWSER);
    return void response
      .writeHead(303, { location: authoriseUrl(client, { origin, verifier: known }, stateOf(known)) })
      .end();
  }
  const key = known ?? randomBytes(32).toString("base64url");
  const holder = code && (await openLink(services, code, key));
  if (!holder) return showPage(response, GONE);
  const [account = ""] = holder.accounts;
  const secure = origin.startsWith("https:") ? "; Secure" : "";
  response.setHeader("set-cookie", `${cookie}=${code}.${key}; Path=/; HttpOnly; SameSite=Lax${secure}`);
  showPage(response, {
    title: `Are you “${holder.name}” on ${titleOf(account)}?`,
    lines: [`Linking lets ${holder.accounts.join(" and ")} use Heddle with all the access of your GitHub account.`],
    button: "That is me: link GitHub",
    warning:
      "If this link came from anywhere but your own DM with Heddle, someone is after your access. Close this page.",
  });
}
