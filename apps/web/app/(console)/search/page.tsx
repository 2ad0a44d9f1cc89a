import { redirect } from "next/navigation";
import { findPages } from "@/features/search/pages.ts";
import type { PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import { Empty, Filters, Item, Page, Section, Small, TextLink, Time } from "@/ui/index.ts";

export default async function Search({ searchParams }: PageProps) {
  const heddle = await visit();
  const { q, href, groups } = await heddle.search.find(await searchParams);
  if (href) redirect(href);
  const pages = findPages(q, heddle.visitor.level);
  const all: typeof groups = pages.length > 0 ? [{ title: "Pages", results: pages }, ...groups] : groups;
  return (
    <Page title="Search">
      <Filters fields={[{ name: "q", label: "Words, an id or a link" }]} />
      {all.map(({ title, results }) => (
        <Section key={title} title={title}>
          {results.map(({ href, text, where, author, at }) => (
            <Item key={href}>
              <TextLink href={href}>{text}</TextLink>
              <Small>
                {author}
                {where}
                {at && <Time at={at} />}
              </Small>
            </Item>
          ))}
        </Section>
      ))}
      {all.length === 0 && (
        <Empty title={q ? "Nothing was found" : "Find anything"}>
          Try words that were said, a title, any id, a GitHub or Slack link, or a number such as acme/api#42.
        </Empty>
      )}
    </Page>
  );
}
