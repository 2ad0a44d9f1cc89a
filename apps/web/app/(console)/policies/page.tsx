import { PolicyEditor } from "@/features/policy/editor.tsx";
import { visit } from "@/server/visit.ts";
import { Page, Time } from "@/ui/index.ts";

export default async function Policy() {
  const policy = await (await visit()).policy.get();
  const { version, author, createdAt } = policy;
  return (
    <Page
      title="Policy"
      description={
        <>
          What Heddle may do, enforced by code.{" "}
          {version === 0 ? (
            "The default is in force."
          ) : (
            <>
              Version {version} was saved by {author}, <Time at={createdAt} />.
            </>
          )}
        </>
      }
    >
      <PolicyEditor policy={policy} />
    </Page>
  );
}
