import { headers } from "next/headers";
import { forbidden, notFound, redirect } from "next/navigation";
import type { Caller } from "../../../workers/feature/caller.ts";
import type { Handover, Visits } from "../../bot/console/handover.ts";
import type { Refused, Service } from "../../bot/console/service.ts";

/** What the server around Next knows of this request. */
export async function handover(): Promise<Handover> {
  const id = (await headers()).get("x-heddle-visit") ?? "";
  return (globalThis as Visits).heddleVisits?.get(id) ?? notFound();
}

/** An address that was mistyped, cut short or kept from an older release leads to its page without that part. */
function leaveOut(fields: string[], { pathname, searchParams }: URL): void {
  const faulty = [...new Set(fields)].filter((name) => searchParams.has(name));
  if (faulty.length === 0) return;
  const kept = new URLSearchParams([...searchParams].filter(([name]) => !faulty.includes(name) && name !== "_rsc"));
  const meant = faulty.filter((name) => searchParams.get(name));
  redirect(`${pathname}${kept.size > 0 ? `?${kept}` : ""}${meant.length > 0 ? `#left-out=${meant.join()}` : ""}`);
}

function showRefusal({ kind, message, fields = [] }: Refused, url: URL): never {
  leaveOut(fields, url);
  if (kind === "not_found") notFound();
  if (kind === "forbidden") forbidden();
  // Of an error, Next passes only the digest to the error page.
  throw Object.assign(new Error(message), { digest: `said:${message}` });
}

/** Every operation, as the visitor may call it. A refusal becomes the page that says so. */
export async function visit(): Promise<Service & { visitor: Caller; origin: string }> {
  const { signedIn, url } = await handover();
  if (!signedIn) redirect("/sign-in");
  return {
    ...signedIn.serve((refused) => showRefusal(refused, url)),
    visitor: signedIn.visitor,
    origin: signedIn.origin,
  };
}
