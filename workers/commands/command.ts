import { type Passed } from "../../core/exposure/exposure.ts";
import { channelOf } from "../../core/services.ts";
import type { Admitted } from "../admission/admitted.ts";

/** Returns its reply, if it has one. A `Refusal` is its reply too, so throw that before changing anything. */
export type Handler = (admitted: Admitted, argument?: string) => Promise<Passed | string | undefined> | string;

export const mention = ({ services, thread }: Admitted): string => channelOf(services, thread.place).mention();

export const mutedNotice = (admitted: Admitted): string =>
  `I am muted here. \`${mention(admitted)} unmute\` brings me back.`;
