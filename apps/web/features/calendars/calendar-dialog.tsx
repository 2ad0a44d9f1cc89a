"use client";

import { Button, NativeSelect, PasswordInput, Radio, Stack, TextInput } from "@mantine/core";
import type { Data } from "@/server/types.ts";
import { ActionForm } from "@/ui/index.ts";
import { Dialog, SMALL } from "../forms/dialog.tsx";
import { SavedInput, useTyped } from "../forms/saved-input.tsx";

export type Calendar = Data<"calendars.list">["calendars"][number];
export type Choices = Omit<Data<"calendars.list">, "calendars">;

type Props = { calendar?: Calendar; choices: Choices };

function CalendarForm({ calendar, choices, onClose }: Props & { onClose: () => void }) {
  const { name, readers } = calendar ?? {};
  const kind = useTyped(readers?.kind ?? "person");
  const place = useTyped(readers?.kind === "place" ? readers.placeId : "");
  return (
    <ActionForm
      action="calendars.save"
      input={name ? { name } : { isNew: true }}
      base={calendar?.revision}
      submit={name ? "Save" : "Add"}
      onDone={onClose}
      beside={
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
      }
    >
      {!name && (
        <TextInput
          name="name"
          label="Name"
          description="As people will call it"
          placeholder="team"
          required
          data-autofocus
        />
      )}
      <PasswordInput
        name="address"
        label="Address"
        description="Google's secret address in iCal format, Outlook's ICS link, or the subscription link of Apple or Nextcloud. It is never shown again."
        placeholder={name ? "Blank keeps the stored one" : "https://… or webcal://…"}
        autoComplete="new-password"
        required={!name}
      />
      <Radio.Group name="readers" label="Who may read it" {...kind}>
        <Stack gap="xs" mt={6}>
          <Radio value="person" label="One person" description="In their DMs. Only then are private events shown." />
          <Radio value="place" label="A chat or repository" description="Wherever what is said there may be read." />
          <Radio value="team" label="The whole team" description="Never where guests or the public can read." />
          <Radio value="public" label="Anyone" />
        </Stack>
      </Radio.Group>
      {kind.value === "person" && (
        <SavedInput
          name="person"
          label="Their account"
          placeholder="slack:U0ADA"
          saved={readers?.kind === "person" ? readers.account : choices.own}
          required
        />
      )}
      {kind.value === "place" && (
        <NativeSelect
          name="place"
          label="Which one"
          data={[{ value: "", label: "Choose…" }, ...choices.places]}
          {...place}
          required
        />
      )}
      <SavedInput
        name="timeZone"
        label="Time zone"
        description="For times that the calendar gives with none, and for those shown here and by sensors"
        saved={calendar ? (calendar.timeZone ?? "") : Intl.DateTimeFormat().resolvedOptions().timeZone}
      />
    </ActionForm>
  );
}

/** Adds a calendar, or changes one. */
export function CalendarDialog(props: Props) {
  const look = props.calendar
    ? { title: `Change ${props.calendar.name}`, label: "Change", button: SMALL }
    : { title: "Add a calendar" };
  return <Dialog {...look}>{(close) => <CalendarForm {...props} onClose={close} />}</Dialog>;
}
