"use client";

import { Anchor, Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import type { ComponentProps } from "react";
import type { Cut } from "../../../workers/operations/paging.ts";
import { Empty } from "./empty.tsx";
import { type Options, optionsOf, sending } from "./form.ts";
import { Link, LinkButton } from "./link.tsx";

type Field = {
  name: string;
  label: string;
  /** Makes it a choice, whose first option, `all`, filters nothing. */
  options?: Options;
  all?: string;
  placeholder?: string;
};

/** The address of this page with some parameters changed. An empty one is dropped. */
function useAddress() {
  const [path, params] = [usePathname(), useSearchParams()];
  return (changes: Record<string, string>) => {
    const kept = Object.entries({ ...Object.fromEntries(params), ...changes }).filter(([, value]) => value);
    return kept.length > 0 ? `${path}?${new URLSearchParams(kept)}` : path;
  };
}

/** Filters live in the address. A change goes back to the first page. */
export function Filters({ fields: given }: { fields: Field[] }) {
  const [router, params, address] = [useRouter(), useSearchParams(), useAddress()];
  const valueOf = (name: string) => params.get(name) ?? "";
  const fields = given.filter(({ name, options }) => !options || optionsOf(options).length > 0 || valueOf(name));
  if (fields.length === 0) return null;
  const cleared = Object.fromEntries(fields.map(({ name }) => [name, ""]));

  function apply(form: HTMLFormElement) {
    router.push(address({ ...(Object.fromEntries(new FormData(form)) as Record<string, string>), before: "" }));
  }

  return (
    <form onSubmit={sending(apply)}>
      <Group gap="xs" align="flex-end">
        {fields.map(({ name, label, options, all = "All", placeholder }) => {
          const shared = { name, label, defaultValue: valueOf(name), labelProps: { fz: "xs", c: "dimmed" } };
          const key = `${name}=${valueOf(name)}`;
          return options ? (
            <NativeSelect
              key={key}
              {...shared}
              maw={{ xs: 220 }}
              flex={{ base: "1 1 40%", xs: "none" }}
              data={[{ value: "", label: all }, ...optionsOf(options)]}
              onChange={({ currentTarget }) => currentTarget.form?.requestSubmit()}
            />
          ) : (
            <TextInput key={key} {...shared} placeholder={placeholder} flex="1 1 14rem" maw={420} />
          );
        })}
        {fields.some(({ options }) => !options) && (
          <Button type="submit" variant="default">
            Apply
          </Button>
        )}
        {fields.some(({ name }) => valueOf(name)) && (
          <LinkButton href={address({ ...cleared, before: "" })} variant="subtle">
            Clear
          </LinkButton>
        )}
      </Group>
    </form>
  );
}

/** `next` is the value of the parameter `before` on the next page, where there is one. */
export function Pager({ next }: { next?: string | number | null }) {
  const [params, address] = [useSearchParams(), useAddress()];
  if (next == null && !params.has("before")) return null;
  return (
    <Group gap="xs" justify="flex-end">
      {params.has("before") && <LinkButton href={address({ before: "" })}>First page</LinkButton>}
      {next != null && <LinkButton href={address({ before: String(next) })}>Next page</LinkButton>}
    </Group>
  );
}

/** Says that a list is cut, as in “Only the 20 latest are shown”, where `which` is “latest”. */
export function More({ cut, which }: { cut?: Cut; which: string }) {
  const address = useAddress();
  if (!cut) return null;
  return (
    <Text c="dimmed" fz="xs">
      Only the {cut.shown.toLocaleString("en")} {which} are shown.{" "}
      {cut.more && (
        <Anchor component={Link} href={address({ more: String(cut.more) })} scroll={false} inherit underline="always">
          Show more
        </Anchor>
      )}
    </Text>
  );
}

/** An empty list, which is either filtered to nothing or has had nothing yet. The parameter `besides` is no filter. */
export function Nothing({ besides, ...empty }: ComponentProps<typeof Empty> & { besides?: string }) {
  const [path, params] = [usePathname(), useSearchParams()];
  if (![...params].some(([name, value]) => value && name !== besides && name !== "more")) return <Empty {...empty} />;
  return (
    <Empty title="Nothing matches" action={<LinkButton href={path}>Show all</LinkButton>}>
      Try fewer filters.
    </Empty>
  );
}
