-- AlterTable
ALTER TABLE "Schedule" ADD COLUMN     "meetings" JSONB;

-- CreateTable
CREATE TABLE "Calendar" (
    "name" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,
    "readers" JSONB NOT NULL,
    "timeZone" TEXT,
    "triedAt" TIMESTAMPTZ(3) NOT NULL,
    "readAt" TIMESTAMPTZ(3) NOT NULL,
    "fault" TEXT,
    "leftOut" TEXT[],
    "hash" TEXT NOT NULL,
    "restoredAt" TIMESTAMPTZ(3),

    CONSTRAINT "Calendar_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "CalendarEntry" (
    "calendarName" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "startsAt" TIMESTAMPTZ(3) NOT NULL,
    "endsAt" TIMESTAMPTZ(3) NOT NULL,
    "isAllDay" BOOLEAN NOT NULL,
    "isPrivate" BOOLEAN NOT NULL,
    "title" TEXT NOT NULL,
    "details" TEXT NOT NULL,

    CONSTRAINT "CalendarEntry_pkey" PRIMARY KEY ("calendarName","hash")
);

-- CreateIndex
CREATE INDEX "CalendarEntry_calendarName_startsAt_idx" ON "CalendarEntry"("calendarName", "startsAt");

-- AddForeignKey
ALTER TABLE "CalendarEntry" ADD CONSTRAINT "CalendarEntry_calendarName_fkey" FOREIGN KEY ("calendarName") REFERENCES "Calendar"("name") ON DELETE CASCADE ON UPDATE CASCADE;
