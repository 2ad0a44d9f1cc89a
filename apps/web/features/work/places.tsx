import {
  IconBrandDiscord,
  IconBrandGithub,
  IconBrandSlack,
  IconBrandTelegram,
  IconLock,
  IconMail,
  IconMessage,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Data } from "@/server/types.ts";
import { IdLink } from "@/ui/index.ts";
import quiet from "@/ui/quiet.module.css";
import type { Visits } from "../../../bot/console/handover.ts";

export type Place = Data<"threads.list">["places"][number];

export type Thread = Data<"threads.get">["related"][number];

/** Those that a Channel's definition may name. */
const ICONS = new Map(
  Object.entries({ IconBrandDiscord, IconBrandGithub, IconBrandSlack, IconBrandTelegram, IconMail }),
);

const definitionOf = (channel: string) => (globalThis as Visits).heddleChannels?.find(({ name }) => name === channel);

export const channelName = (channel: string): string => definitionOf(channel)?.title ?? channel;

export const AUDIENCES = { public: "Anyone", team: "The whole team", restricted: "Only its members" };

const ICON = { size: 14, role: "img", style: { verticalAlign: "-2px" } } as const;

export function PlaceName({ place, children = place.name }: { place: Place; children?: ReactNode }) {
  const Icon = ICONS.get(definitionOf(place.channel)?.icon ?? "") ?? IconMessage;
  return (
    <span className={quiet.links}>
      <Icon {...ICON} aria-label={channelName(place.channel)} />
      &nbsp;{children}
      {place.visibility === "restricted" && (
        <>
          &nbsp;
          <IconLock {...ICON} size={12} aria-label="private" />
        </>
      )}
    </span>
  );
}

export function ThreadLink({ thread, isTitled }: { thread: Thread; isTitled?: boolean }) {
  const title = isTitled && thread.name !== thread.place.name && ` ${thread.title}`;
  return (
    <PlaceName place={thread.place}>
      <IdLink id={thread.id}>{thread.name}</IdLink>
      {title}
    </PlaceName>
  );
}

export const placeField = (places: Place[], label = "Place") => ({
  name: "place",
  label,
  options: places.map(({ id, name }) => ({ value: id, label: name })),
});

export const channelField = (places: Place[]) => ({
  name: "channel",
  label: "Channel",
  options: [...new Set(places.map(({ channel }) => channel))].map((value) => ({ value, label: channelName(value) })),
});
