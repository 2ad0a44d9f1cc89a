import { Empty, LinkButton, Page } from "@/ui/index.ts";

export default function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="Nothing is here" action={<LinkButton href="/">Go to the Overview</LinkButton>}>
        It may have been removed, or belong to an Audience that you are not in. Check the address, or search for it.
      </Empty>
    </Page>
  );
}
