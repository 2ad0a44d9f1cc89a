import { Text } from "@mantine/core";
import { IconPinFilled } from "@tabler/icons-react";
import { PlaceName } from "@/features/work/places.tsx";
import type { Data } from "@/server/types.ts";
import { IdLink, Small, Time } from "@/ui/index.ts";

export type Memory = Data<"memory.list">["memories"][number];

export const KINDS = {
  fact: "Fact",
  decision: "Decision",
  preference: "Preference",
  rule: "Rule",
  note: "Working note",
};

export function MemorySummary({ memory, isPlain }: { memory: Memory; isPlain?: boolean }) {
  const { id, text, topic, pinned, author, place, validFrom } = memory;
  return (
    <div>
      <Text component="div" lineClamp={isPlain ? undefined : 3}>
        {pinned && !isPlain && (
          <IconPinFilled size={14} role="img" aria-label="Pinned" style={{ verticalAlign: -2, marginRight: 4 }} />
        )}
        {isPlain ? text : <IdLink id={id}>{text}</IdLink>}
      </Text>
      <Small>
        {topic}
        {author}
        <PlaceName place={place} />
        <Time at={validFrom} />
      </Small>
    </div>
  );
}
