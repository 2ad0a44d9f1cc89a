const COMMANDS = ["help", "status", "stop", "mute", "unmute", "review", "review full"] as const;

export type Command = (typeof COMMANDS)[number];

/** Only a message that says nothing more is a command: "stop using tabs" is for the Router. */
export function parseCommand(ask: string): Command | undefined {
  if (ask.length > 100) return;
  const words = (ask.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => word !== "please").join(" ");
  return COMMANDS.find((command) => command === words);
}
