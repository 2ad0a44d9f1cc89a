"use client";

import { Radio, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import type { Data } from "@/server/types.ts";
import { ActionForm } from "@/ui/index.ts";

export function CreateApp({ address, isReachable }: { address: string; isReachable: boolean }) {
  const [intake, setIntake] = useState(isReachable ? "webhooks" : "polling");
  const [ready, setReady] = useState<Data<"setup.beginApp">>();
  const toGitHub = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (ready) toGitHub.current?.submit();
  }, [ready]);

  return (
    <>
      <ActionForm action="setup.beginApp" submit="Create the App on GitHub" onDone={setReady}>
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm">
          <TextInput
            name="name"
            label="App name"
            description="People will mention it by this"
            placeholder="acme-heddle"
          />
          <TextInput name="organisation" label="Organisation" description="Blank for your own account" />
        </SimpleGrid>
        <Radio.Group name="intake" label="How Heddle hears GitHub" value={intake} onChange={setIntake}>
          <Stack gap="xs" mt={6}>
            <Radio
              value="webhooks"
              label="Webhooks"
              description="At once. GitHub must be able to reach this machine."
            />
            <Radio
              value="polling"
              label="Polling"
              description="Within seconds. Works on a laptop, or behind a firewall."
            />
          </Stack>
        </Radio.Group>
        {intake === "webhooks" && (
          <TextInput
            name="address"
            label="Public address"
            placeholder="https://heddle.example.com"
            defaultValue={isReachable ? address : ""}
          />
        )}
      </ActionForm>
      <form ref={toGitHub} method="post" action={ready?.url} hidden>
        <input type="hidden" name="manifest" value={ready?.manifest ?? ""} />
      </form>
    </>
  );
}
