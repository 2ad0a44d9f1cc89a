import { Badge } from "@mantine/core";
import type { ReactNode } from "react";

const STATES = {
  blue: ["running", "sending", "open", "active", "request", "start", "follow_up", "command"],
  green: ["done", "sent", "approved", "fixed", "resolved", "connected", "online", "ok", "healthy"],
  yellow: ["waiting", "pending", "paused", "unknown", "blocked", "warning", "medium", "candidate", "shadow"],
  red: ["failed", "denied", "offline", "down", "error", "critical", "high"],
};

type Props = { state: string; color?: keyof typeof STATES | "gray"; children?: ReactNode };

/** A state that it does not know is grey. */
export function StateBadge({ state, color, children }: Props) {
  const known = Object.entries(STATES).find(([, states]) => states.includes(state))?.[0];
  return (
    <Badge component="span" color={color ?? known ?? "gray"} miw="max-content" fz="xs">
      {children ?? state.replaceAll("_", " ")}
    </Badge>
  );
}

const TONES = { good: "green", busy: "blue", waiting: "yellow", bad: "red", quiet: "gray" } as const;

/** The server says what came of a thing, and how well. */
export function ResultBadge({ result }: { result: { label: string; tone: keyof typeof TONES } }) {
  return <StateBadge state={result.label} color={TONES[result.tone]} />;
}
