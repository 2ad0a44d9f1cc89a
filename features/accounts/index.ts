import { say } from "../../core/effects/effects.ts";
import { replyOrigin } from "../../workers/feature/admitted.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { pairingNotice, peopleCommands } from "./commands.ts";
import { offerRights } from "./offer.ts";
import { peopleOperations } from "./operations.ts";
import { startBinding } from "./unseen.ts";

export { linkSignedIn, openLink } from "./in-browser.ts";
export { LINK_PATH, offerRights } from "./offer.ts";
export { checkTimeZone, isZone, keepTimeZone, timeZoneOf } from "./time-zones.ts";

/** Lets people in by pairing, and links one person's accounts. */
export const accounts = {
  commands: peopleCommands,
  start: startBinding,
  offerRights,
  async onEvent(admitted, { rule }) {
    if (rule === "unpaired") await say(admitted.tx, replyOrigin(admitted), await pairingNotice(admitted));
  },
  operations: { people: peopleOperations },
  cli: { "Connect people and programs:": { "pair rebind": () => import("./cli.ts") } },
} satisfies Feature;
