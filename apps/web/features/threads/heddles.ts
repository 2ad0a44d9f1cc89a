/** What sets Heddle's own messages apart. */
export const HEDDLES = { background: "light-dark(var(--mantine-color-indigo-0), var(--mantine-color-dark-6))" };
