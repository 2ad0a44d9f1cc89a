import { Text } from "@mantine/core";
import { NewRole } from "@/features/roles/new-role.tsx";
import { visit } from "@/server/visit.ts";
import { DataTable, Page, TextLink } from "@/ui/index.ts";

export default async function Roles() {
  const { roles, tools } = await (await visit()).roles.list();
  return (
    <Page
      title="Roles"
      description="What a Session runs as: a prompt, its tools, a model and limits."
      actions={<NewRole tools={tools} />}
    >
      <DataTable
        rows={roles}
        columns={[
          {
            title: "Role",
            render: ({ name, description }) => (
              <>
                <TextLink href={`/roles/${name}`} fw={600}>
                  {name}
                </TextLink>
                <Text c="dimmed" lineClamp={2}>
                  {description}
                </Text>
              </>
            ),
          },
          { title: "Model", fit: true, wide: true, render: ({ tier }) => tier },
          { title: "Tools", figure: true, wide: true, render: ({ tools }) => tools.length },
          { title: "Version", figure: true, render: ({ version }) => version },
          {
            title: "From",
            fit: true,
            wide: true,
            render: ({ author, isBuiltIn }) =>
              author === "heddle" ? "Heddle" : isBuiltIn ? `Heddle, edited by ${author}` : author,
          },
        ]}
      />
    </Page>
  );
}
