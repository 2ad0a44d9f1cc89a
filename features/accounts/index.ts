import { say } from "../../core/effects/effects.ts";
import type { Feature } from "../../workers/feature/feature.ts";
import { pairingNotice, peopleCommands } from "./commands.ts";
import { peopleOperations } from "./operations.ts";
import { startBinding } from "./unseen.ts";

/** Lets people in by pairing, and links one person's accounts. */
export const accounts = {
  commands: peopleCommands,
  start: startBinding,
  async onEvent(admitted, { rule }) {
    const { tx, thread, event } = admitted;
    if (rule === "unpaired")
      await say(tx, { thread, eventId: event.id, requester: event.actor }, await pairingNotice(admitted));
  },
  operations: { people: peopleOperations },
  cli: { "Connect people and programs:": { "pair rebind": () => import("./cli.ts") } },
} satisfies Feature;
