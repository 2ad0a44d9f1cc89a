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

function showRefusal({ kind, message }: Refused): never {
  if (kind === "not_found") notFound();
  if (kind === "forbidden") forbidden();
  // Of an error, Next passes only the digest to the error page.
  throw Object.assign(new Error(message), { digest: `said:${message}` });
}

/** Every operation, as the visitor may call it. A refusal becomes the page that says so. */
export async function visit(): Promise<Service & { visitor: Caller; origin: string }> {
  const { signedIn } = await handover();
  if (!signedIn) redirect("/sign-in");
  return { ...signedIn.serve(showRefusal), visitor: signedIn.visitor, origin: signedIn.origin };
}
