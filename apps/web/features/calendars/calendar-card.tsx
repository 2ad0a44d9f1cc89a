import { Alert, Text } from "@mantine/core";
import { ActionButton, DataTable, Section, StateBadge, Time } from "@/ui/index.ts";
import { type Calendar, CalendarDialog, type Choices } from "./calendar-dialog.tsx";

type Props = { calendar: Calendar; choices: Choices };

function whoReads({ calendar: { readers }, choices }: Props): string {
  if (readers.kind === "person") return `Only ${readers.account} may read it, in their DMs.`;
  if (readers.kind !== "place") return `${readers.kind === "team" ? "The whole team" : "Anyone"} may read it.`;
  const place = choices.places.find(({ value }) => value === readers.placeId);
  return `It may be read where ${place?.label ?? readers.placeId} may.`;
}

export function CalendarCard(props: Props) {
  const { name, host, fault, leftOut, coming, readAt, timeZone } = props.calendar;
  const actions = (
    <>
      <ActionButton action="calendars.read" input={{ name }} size="xs">
        Read now
      </ActionButton>
      <CalendarDialog {...props} />
      <ActionButton
        action="calendars.remove"
        input={{ name }}
        size="xs"
        color="red"
        confirm={`Heddle forgets the address and the entries of ${name}. Schedules that follow its meetings end.`}
      >
        Remove
      </ActionButton>
    </>
  );
  const badge = <StateBadge state={fault ? "unreadable" : "connected"} color={fault ? "red" : undefined} />;
  return (
    <Section title={name} description={host} {...{ badge, actions }}>
      <Text c="dimmed">
        {whoReads(props)} Last read <Time at={readAt} />.
      </Text>
      {fault && <Alert color="red">{fault}</Alert>}
      {leftOut.count > 0 && (
        <Alert color="yellow" title={`Events that are left out: ${leftOut.count}`} style={{ whiteSpace: "pre-wrap" }}>
          {leftOut.first.join("\n")}
        </Alert>
      )}
      <DataTable
        rows={coming}
        columns={[
          { title: "Coming next", render: ({ title }) => title },
          { title: `When (${timeZone ?? "UTC"})`, render: ({ when }) => when },
        ]}
        empty={<Text>Nothing is to come in the next year.</Text>}
      />
    </Section>
  );
}
