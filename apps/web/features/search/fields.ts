/** The filters that Search and Activity share. */
export const narrowingFields = (results: readonly string[]) => [
  { name: "from", label: "From", size: "date" as const },
  { name: "to", label: "To", size: "date" as const },
  { name: "person", label: "Person", placeholder: "Name or account", size: "short" as const },
  { name: "result", label: "Result", options: results },
];
