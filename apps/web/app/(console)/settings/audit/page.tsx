import { Text } from "@mantine/core";
import { AuditPage } from "@/features/settings/audit-page.tsx";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Caption, DataTable, Empty, Filters, IdLink, Pager, TextLink, Time, WithLinks } from "@/ui/index.ts";

type Entry = Data<"audit.list">["entries"][number];

const KINDS = { tool_call: "Tool calls", effect: "Effects", decision: "Decisions", setting: "Settings" };

function linked({ action, subject }: Entry) {
  const [, name, version] = /^(?:(\S+) )?version (\d+)$/.exec(subject) ?? [];
  if (version && action === "policy")
    return <TextLink href={`/policies/history?version=${version}`}>{subject}</TextLink>;
  if (version && action === "role") return <TextLink href={`/roles/${name}?version=${version}`}>{subject}</TextLink>;
  return /^[a-z]{3}_[a-z\d]{13}$/.test(subject) ? <IdLink id={subject} /> : subject;
}

const who = ({ role, actor }: Entry) =>
  role ? `${role.name}${actor ? ` for ${actor}` : ", unasked"}` : (actor ?? "Heddle");

export default async function Audit({ searchParams }: PageProps) {
  const { entries, next, root, isFiltered } = await (await visit()).audit.list(await searchParams);
  return (
    <AuditPage>
      <Filters
        fields={[
          { name: "kind", label: "Kind", options: KINDS },
          { name: "q", label: "Words", placeholder: "An account, a tool, an id or an outcome" },
        ]}
      />
      <DataTable
        rows={entries}
        rowKey={({ seq }) => seq}
        columns={[
          { title: "Entry", figure: true, wide: true, render: ({ seq }) => seq },
          { title: "When", fit: true, render: ({ at }) => <Time at={at} /> },
          { title: "Who", render: who },
          {
            title: "What",
            render: (entry) => (
              <>
                <Text span fw={500}>
                  {entry.action}
                </Text>{" "}
                <WithLinks>{entry.outcome}</WithLinks>
                <Caption hiddenFrom="sm">{linked(entry)}</Caption>
              </>
            ),
          },
          { title: "Concerning", wide: true, render: linked },
        ]}
        empty={
          <Empty title={isFiltered ? "No entry matches" : "Nothing is on record yet"}>
            {next ? "The next page searches further back." : "Entries appear a moment after what they record."}
          </Empty>
        }
      />
      <Pager next={next} />
      <Caption style={{ overflowWrap: "anywhere" }}>
        Anyone can check an export, with no server: <code>heddle audit verify audit.jsonl --root {root}</code>
      </Caption>
    </AuditPage>
  );
}
