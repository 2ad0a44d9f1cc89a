import { userInfo } from "node:os";

export const API_CHANNEL = "api";

/** Begins the actor of a token that acts as itself, and the id of each Place that tokens write in. */
export const API_PREFIX = `${API_CHANNEL}:`;

export const tokenActor = (name: string): string => API_PREFIX + name;

export const isToken = (actor: string): boolean => actor.startsWith(API_PREFIX);

/** Who `HEDDLE_API_TOKEN` acts as. */
export const SETTING_ACTOR = tokenActor("admin");

/** Whoever runs the `heddle` command. A container's user may have a number and no name. */
export function terminalActor(): string {
  try {
    return `cli:${userInfo().username.toLowerCase()}`;
  } catch {
    return `cli:${process.getuid?.()}`;
  }
}

/** These hold the server's own settings or files, and so are admins without being named. */
export const holdsServer = (actor: string): boolean => actor === SETTING_ACTOR || actor.startsWith("cli:");

/** An actor's API Threads share one Place. */
export const apiPlaceId = (actor: string): string => (isToken(actor) ? actor : API_PREFIX + actor);
