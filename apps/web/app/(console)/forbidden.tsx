import { Empty, LinkButton, Page } from "@/ui/index.ts";

export default function Forbidden() {
  return (
    <Page title="Not allowed">
      <Empty title="This page needs a higher level" action={<LinkButton href="/">Go to the Overview</LinkButton>}>
        Ask an admin, who can change your level under Settings, People.
      </Empty>
    </Page>
  );
}
