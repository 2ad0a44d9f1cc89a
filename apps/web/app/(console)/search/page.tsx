import { redirect } from "next/navigation";
import { narrowingFields } from "@/features/search/fields.ts";
import { findPages } from "@/features/search/pages.ts";
import type { Data, PageProps } from "@/server/types.ts";
import { visit } from "@/server/visit.ts";
import {
  Caption,
  Empty,
  Filters,
  Item,
  Narrower,
  Nothing,
  Page,
  Pager,
  Section,
  Small,
  TextLink,
  Time,
} from "@/ui/index.ts";

const Results = ({ results }: Pick<Data<"search.find">["groups"][number], "results">) =>
  results.map(({ href, text, where, author, at }) => (
    <Item key={href}>
      <TextLink href={href}>{text}</TextLink>
      <Small>
        {author}
        {where}
        {at && <Time at={at} />}
      </Small>
    </Item>
  ));

export default async function Search({ searchParams }: PageProps) {
  const [heddle, params] = await Promise.all([visit(), searchParams]);
  const { q, href, groups, next, isAsked, isPaged, kinds, results } = await heddle.search.find(params);
  if (href) redirect(href);
  const pages = isPaged ? [] : findPages(q, heddle.visitor.level);
  const isEmpty = groups.length + pages.length === 0;
  return (
    <Page title="Search">
      <Filters
        fields={[
          { name: "q", label: "Words, an id or a link" },
          ...narrowingFields(results),
          { name: "kind", label: "Kind", options: kinds },
        ]}
      />
      {params.result && <Caption>Only Events have a result, so only they are searched.</Caption>}
      {pages.length > 0 && (
        <Section title="Pages">
          <Results results={pages} />
        </Section>
      )}
      {groups.map(({ kind, title, results, next }) => (
        <Section key={kind} title={title}>
          <Results results={results} />
          {next && !isPaged && (
            <Narrower to={{ kind }}>{`There are more than these ${results.length}: see all ${title}`}</Narrower>
          )}
        </Section>
      ))}
      {isEmpty &&
        (next ? (
          <Nothing title="Nothing was found" hasNext />
        ) : (
          <Empty title={isAsked ? "Nothing was found" : "Find anything"}>
            Try words that were said, or part of one, a title, any id, a link to a message, or a number such as
            acme/api#42.
          </Empty>
        ))}
      <Pager next={next} />
    </Page>
  );
}
