import { CalendarCard } from "@/features/calendars/calendar-card.tsx";
import { CalendarDialog } from "@/features/calendars/calendar-dialog.tsx";
import { visit } from "@/server/visit.ts";
import { Empty, Live, Page } from "@/ui/index.ts";

export default async function Calendars() {
  const { calendars, ...choices } = await (await visit()).calendars.list();
  return (
    <Page
      title="Calendars"
      description="Heddle reads these every five minutes, and never writes to them."
      actions={<CalendarDialog choices={choices} />}
    >
      <Live />
      {calendars.length === 0 && (
        <Empty title="There are no calendars">
          Add one by its iCalendar address. People can then ask “what is on this week?” or “brief me before each
          meeting”.
        </Empty>
      )}
      {calendars.map((calendar) => (
        <CalendarCard key={calendar.name} {...{ calendar, choices }} />
      ))}
    </Page>
  );
}
