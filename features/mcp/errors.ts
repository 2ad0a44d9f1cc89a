/** The server was asked nothing, or did nothing. */
export class NotDoneError extends Error {}

/** The server has forgotten this connection. */
export class ExpiredError extends NotDoneError {}

/** Only an admin can mend it, and the message says how. */
export class SignInError extends NotDoneError {}

export const WHERE = "in the console, under Settings, MCP servers";

export const mustSignIn = (why: string) => new SignInError(`${why}. An admin must sign in to it ${WHERE}.`);
