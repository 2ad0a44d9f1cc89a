"use client";

import { Button, Code, Stack, Text } from "@mantine/core";
import { useState } from "react";
import type { Data } from "@/server/types.ts";
import { OutLink, useAction } from "@/ui/index.ts";

/** Nobody knows their own id in a chat, so they prove it by saying a code. */
export function Invite({ channel, title }: { channel: string; title: string }) {
  const [invitation, setInvitation] = useState<Data<"people.invite">>();
  const { run, isBusy } = useAction("people.invite", { onDone: setInvitation });
  return (
    <Stack gap="xs" align="flex-start">
      {invitation ? (
        <Text>
          Within 15 minutes, say <Code>start {invitation.code}</Code> to Heddle in a DM
          {invitation.link && (
            <>
              , or <OutLink href={invitation.link}>open {title}</OutLink> and press Start
            </>
          )}
          . Show it to nobody else.
        </Text>
      ) : (
        <Button variant="default" size="xs" loading={isBusy} onClick={() => void run({ channel })}>
          Make me an admin there
        </Button>
      )}
    </Stack>
  );
}
