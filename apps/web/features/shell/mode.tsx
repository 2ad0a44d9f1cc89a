import { Alert, Text } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { TextLink } from "@/ui/index.ts";

export function Mode({ isPaused, isShadow, isAdmin }: Data<"pause.get"> & { isAdmin: boolean }) {
  if (!isPaused && !isShadow) return null;
  const [warning, href, remedy] = isPaused
    ? ([
        "Heddle is paused. Events are stored, and nothing is worked on or sent.",
        "/settings/queues",
        "Resume it",
      ] as const)
    : ([
        "Shadow mode is on. Heddle shows here what it would say, and sends nothing.",
        "/policies",
        "Change that",
      ] as const);
  return (
    <Alert color="yellow" role="status" py="xs" mb="sm">
      <Text>
        {warning} {isAdmin && <TextLink href={href}>{remedy}</TextLink>}
      </Text>
    </Alert>
  );
}
