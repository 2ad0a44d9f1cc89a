import { anId } from "../../core/events/commands.ts";
import { exposureOfAll } from "../../core/events/exposure.ts";
import { idsOf } from "../../core/ids.ts";
import { paragraphs } from "../../core/text.ts";
import type { Admitted } from "../../workers/feature/admitted.ts";
import { type Command, mention } from "../../workers/feature/command.ts";
import { aNamed, idNamed, numbered, offeredHere } from "../../workers/feature/naming.ts";
import { cancelFor } from "./owner.ts";
import {
  cancellable,
  liveSchedules,
  NOTHING_SCHEDULED,
  nameable,
  remindedBy,
  schedulesIn,
  showCancelled,
} from "./schedules.ts";

/** This Place's, and the reminders from elsewhere that arrive in this Thread. */
async function schedulesHere(admitted: Admitted) {
  const { tx, thread } = admitted;
  const sent = await liveSchedules(tx.db, {
    id: { in: await offeredHere(admitted) },
    placeId: { not: thread.placeId },
  });
  return nameable(tx.db, [...(await schedulesIn(tx.db, thread.place)), ...sent.filter(remindedBy)]);
}

export const scheduleCommands: Record<string, Command> = {
  schedules: {
    help: {
      repository: "{schedules}: what is scheduled here",
      chat: "{schedules}: what is scheduled here. Ask for a reminder in your own words",
    },
    async run(admitted) {
      const all = await schedulesHere(admitted);
      if (all.length === 0) return `${NOTHING_SCHEDULED} Ask me for a reminder in your own words.`;
      const text = paragraphs(
        numbered(all.map(({ line }) => line)),
        `To end one, say its number: \`${mention(admitted)} cancel schedule 1\``,
      );
      return { text, listed: idsOf(all), exposure: exposureOfAll(all) };
    },
  },

  cancel: {
    follows: [anId("sch"), aNamed("schedule")],
    async run(admitted, given = "") {
      const { tx, event, person, trust } = admitted;
      const id = await idNamed(admitted, given, {
        noun: "schedule",
        prefix: "sch_",
        open: () => schedulesHere(admitted),
      });
      const schedule = await cancellable(tx.db, id, person.accounts, trust === "admin");
      await cancelFor(tx, admitted.services, schedule, event.actor);
      return showCancelled(schedule);
    },
  },
};
