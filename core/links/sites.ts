import { matchesName } from "../../policies/patterns.ts";
import { isTld } from "./addresses.ts";

/** Each is a host, perhaps with a path. `shared` ones serve anyone, and so could be made to pass something on. */
export type Sites = { own: string[]; shared: string[] };

/** Other queries include a sign-in's `redirect_uri` and `state`, which are handed to a third party. */
const PLAIN_QUERY = new Set(
  "q query search tab type page view lang version w diff plain expand quick_pull pr check_run_id thread_ts cid".split(
    " ",
  ),
);
/** No linker ends an address before its last letter if it has only these. */
const PLAIN = /^[\w.~:/?#@!$&()*+,;=%-]+$/;
/** As a redirect or a picture's proxy takes one. */
const INNER_ADDRESS = /(?:\/|%(?:25)*(?:2f|5c)){2}|https?(?::|%(?:25)*3a)|www\./i;
/** Enterprise Server can serve people's own pages from its own host. */
const NOT_ITS_OWN = /^\/(?:login|pages)\//i;
/** Go's index visits the host that its path begins with. */
const CODE_HOSTS = ["github.com", "golang.org", "google.golang.org"];

const withoutWww = (host: string) => host.replace(/^www\./, "");

function isOn({ host, pathname }: URL, site: string): boolean {
  const [name = "", ...folders] = site.replace(/^https?:\/\/|\/$/g, "").split("/");
  const path = ["", ...folders, ""].join("/");
  return matchesName([withoutWww(name)], [withoutWww(host)]) && `${pathname}/`.startsWith(path);
}

function passesNothingOn({ pathname, searchParams }: URL): boolean {
  const first = pathname.split("/")[1] ?? "";
  const isHost = first.includes("%") || (first.includes(".") && isTld(first.split("@")[0]?.split(".").at(-1) ?? ""));
  const isPlain = [...searchParams.keys()].every((key) => PLAIN_QUERY.has(key));
  return isPlain && !NOT_ITS_OWN.test(pathname) && (!isHost || CODE_HOSTS.includes(first));
}

/** Whether a model may link to it though it has not read it. */
export function isListed(url: URL, { own, shared }: Sites): boolean {
  if (own.includes("*")) return true;
  if (url.protocol === "mailto:") {
    // Such as git@github.com.
    const home = URL.parse(`https://${url.pathname.split("@")[1]}`);
    return home !== null && [...own, ...shared].some((site) => isOn(home, site));
  }
  const rest = url.pathname + url.search + url.hash;
  if (!PLAIN.test(rest) || INNER_ADDRESS.test(rest)) return false;
  return own.some((site) => isOn(url, site)) || (shared.some((site) => isOn(url, site)) && passesNothingOn(url));
}
