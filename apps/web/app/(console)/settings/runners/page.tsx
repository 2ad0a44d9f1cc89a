import { Alert, Group, Text } from "@mantine/core";
import { NewRunner } from "@/features/settings/secret-dialogs.tsx";
import type { Data } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { counted } from "@/ui/figures.ts";
import { ActionButton, Caption, DataTable, Empty, Live, Page, StateBadge, Time } from "@/ui/index.ts";

type Runner = Data<"runners.list">["runners"][number];

function describe({ name, state, labels, repos, owner, folders, fault, isLocal }: Runner) {
  const facts = [
    repos.length > 0 && `Serves ${repos.includes("*") ? "everything" : repos.join(", ")}`,
    labels.length > 0 && `Labelled ${labels.join(", ")}`,
    owner && `Owned by ${owner}`,
    folders.length > 0 && `Folders: ${folders.join(", ")}`,
  ];
  return (
    <>
      <Group gap={6}>
        <Text fw={600}>{name}</Text>
        <StateBadge state={isLocal && state === "offline" ? "not started" : state} />
      </Group>
      <Caption>{facts.filter(Boolean).join(" · ")}</Caption>
      {fault && (
        <Text c="red" fz="xs">
          Its sandbox does not work: {fault}
        </Text>
      )}
    </>
  );
}

const revoke = ({ name, isLocal, state }: Runner) =>
  !isLocal &&
  state !== "revoked" && (
    <ActionButton
      action="runners.revoke"
      input={{ name }}
      size="xs"
      color="red"
      confirm={`${name} is cut off at once, and its token refused.`}
    >
      Revoke
    </ActionButton>
  );

export default async function Runners() {
  const { origin, ...heddle } = await visit();
  const { runners, queued, startsLocal } = await heddle.runners.list();
  return (
    <Page
      title="Runners"
      description="Machines that run Sessions' commands. They hold checkouts, and no conversation."
      actions={<NewRunner origin={origin} />}
    >
      <Live />
      {queued > 0 && <Alert color="yellow">Waiting for a Runner: {counted(queued, "job")}.</Alert>}
      <DataTable
        rows={runners}
        columns={[
          { title: "Runner", render: describe },
          { title: "Jobs now", figure: true, wide: true, render: ({ jobs }) => jobs },
          {
            title: "Last seen",
            fit: true,
            wide: true,
            render: ({ seenAt }) => (seenAt ? <Time at={seenAt} /> : "Never"),
          },
          { title: "", fit: true, render: revoke },
        ]}
        empty={
          <Empty title="There are no Runners yet">
            {startsLocal
              ? "This server starts one of its own when a Session first needs it. Add one to run commands on another machine."
              : "The policy turns local Runners off, so no command can run until you add one."}
          </Empty>
        }
      />
    </Page>
  );
}
