import type { Data } from "@/server/types.ts";
import { ActionButton, StateBadge } from "@/ui/index.ts";

type Props = { alert: Data<"alerts.get"> };

const COLOURS = { open: "red", acknowledged: "yellow", closed: "gray" } as const;

export const AlertBadge = ({ alert: { state } }: Props) => <StateBadge state={state} color={COLOURS[state]} />;

export const Acknowledge = ({ alert: { id, state }, size }: Props & { size?: "xs" }) =>
  state === "open" && (
    <ActionButton action="alerts.acknowledge" input={{ id }} size={size}>
      Acknowledge
    </ActionButton>
  );
