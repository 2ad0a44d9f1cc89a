import { discord } from "./discord.ts";
import { email } from "./email.ts";
import type { Entry } from "./entry.ts";
import { github } from "./github.ts";
import { slack } from "./slack.ts";
import { telegram } from "./telegram.ts";

export const ENTRIES: Entry[] = [github, slack, telegram, discord, email];

export const CHANNELS = ENTRIES.map(({ name }) => name);

export const entryOf = (name: string): Entry | undefined => ENTRIES.find((entry) => entry.name === name);
