import type { SyntheticEvent } from "react";

type Option = string | { value: string; label: string };

/** What there is to choose from: a list, or labels by their values. */
export type Options = readonly Option[] | Record<string, string>;

export const optionsOf = (options: Options): Option[] =>
  Array.isArray(options)
    ? (options as Option[])
    : Object.entries(options as Record<string, string>).map(([value, label]) => ({ value, label }));

/** For a form's `onSubmit`, in place of the browser's own sending. */
export const sending = (send: (form: HTMLFormElement) => unknown) => (event: SyntheticEvent<HTMLFormElement>) => {
  event.preventDefault();
  void send(event.currentTarget);
};
