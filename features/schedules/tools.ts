import { z } from "zod";
import { hasWidened } from "../../core/audience/audience.ts";
import { say } from "../../core/effects/effects.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { type SessionTool, tool } from "../../workers/feature/session-tool.ts";
import { checkTimeZone, isZone, keepTimeZone } from "../accounts/index.ts";
import { askerOf, confirmed } from "./asker.ts";
import { createScheduleAsAsked, scheduleArgs, showAsked, zoneFor } from "./create.ts";
import { cancelFor } from "./owner.ts";
import { otherPerson } from "./reminding.ts";
import {
  cancellable,
  liveSchedules,
  NOTHING_SCHEDULED,
  nameable,
  schedulesIn,
  showAction,
  showCancelled,
} from "./schedules.ts";

const TOOLS = [
  tool({
    name: "create_schedule",
    radius: "reply",
    description: "Sets a Schedule, and confirms its times to the asker. Asks for their time zone if that is unknown.",
    args: scheduleArgs,
    // With no zone to go by, it only asks for one.
    whenExposed: async (args, _, context) => ((await zoneFor(args, context)) ? "words" : "free"),
    radiusOf: async (args, context) => ((await otherPerson(args, context))?.issue ? "write" : "reply"),
    target: async (args, context) => ((await otherPerson(args, context))?.issue ?? context.thread).place,
    isWider: async (args, context) => (await otherPerson(args, context))?.reminded.isWider ?? false,
    show: (args, _, context) => showAsked(args, context),
    run: createScheduleAsAsked,
  }),

  tool({
    name: "list_schedules",
    description: "Lists the Schedules of this repository or chat, with their ids.",
    args: z.object({}),
    async run(_, { services, thread, journal }) {
      const { db } = services.store;
      const all = await nameable(db, await schedulesIn(db, thread.place));
      journal.expose(exposureOfAll(all));
      return all.map(({ id, line }) => `- ${id}. ${line}`).join("\n") || NOTHING_SCHEDULED;
    },
  }),

  tool({
    name: "cancel_schedule",
    radius: "reply",
    description: "Cancels a Schedule, and tells the asker.",
    args: z.object({ id: z.string().trim() }),
    async show({ id }, _, { services, thread }) {
      const [schedule] = await liveSchedules(services.store.db, { id: id.toLowerCase(), placeId: thread.placeId });
      const isShown = schedule && !hasWidened(schedule, thread.place);
      return isShown ? `Cancel the Schedule to ${showAction(schedule)}` : "Cancel a Schedule that cannot be shown here";
    },
    async run(args, context) {
      const { requester, person, admin } = await askerOf(context);
      const schedule = await cancellable(context.services.store.db, args.id, person.accounts, admin);
      return {
        ...confirmed(context.journal),
        async commit(tx) {
          await cancelFor(tx, context.services, schedule, requester);
          await say(tx, context.origin, showCancelled(schedule));
        },
      };
    },
  }),

  tool({
    name: "set_time_zone",
    radius: "reply",
    description: "Keeps the asker's own time zone, for the Schedules that they make from now on.",
    args: z.object({ time_zone: z.string().trim().max(100).describe("An IANA name, such as Europe/Berlin.") }),
    // What is no zone is refused anyway.
    whenExposed: ({ time_zone: zone }) => (isZone(zone) ? { choice: `Keep ${zone} as their time zone` } : "free"),
    async run({ time_zone: zone }, context) {
      const { requester } = await askerOf(context);
      checkTimeZone(zone);
      return { text: "Kept. Schedules that exist keep theirs.", commit: ({ db }) => keepTimeZone(db, requester, zone) };
    },
  }),
];

export const scheduleTools = TOOLS.map((each): SessionTool => ({ ...each, needsAsker: true }));
