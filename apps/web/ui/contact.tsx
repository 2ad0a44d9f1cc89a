import { Anchor } from "@mantine/core";
import { notifications } from "@mantine/notifications";

const id = "contact";

const NOTICES = {
  away: "Heddle cannot be reached, so this page may be out of date. It keeps trying.",
  signedOut: (
    <>
      Your sign-in has ended.{" "}
      <Anchor href="/sign-in" target="_blank" inherit underline="always">
        Sign in again in a new tab
      </Anchor>
      , then come back here.
    </>
  ),
};

/** Why a request has failed: neither a stream nor an action is told. */
export async function findTrouble(): Promise<keyof typeof NOTICES> {
  const response = await fetch("/live", { method: "HEAD", redirect: "manual" }).catch(() => undefined);
  return response?.type === "opaqueredirect" ? "signedOut" : "away";
}

export function showTrouble(trouble: keyof typeof NOTICES): void {
  const notice = { id, message: NOTICES[trouble], color: "yellow", autoClose: false };
  notifications.show(notice);
  notifications.update(notice);
}

export const endTrouble = (): void => void notifications.hide(id);
