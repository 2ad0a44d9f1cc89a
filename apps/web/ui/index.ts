// What pages are made of. The editor and Markdown are large, so only the pages that show them import them.
export * from "./action.tsx";
export * from "./code.tsx";
export * from "./copy.tsx";
export * from "./data-table.tsx";
export * from "./empty.tsx";
export * from "./facts.tsx";
export * from "./filters.tsx";
export * from "./form.ts";
export * from "./id-link.tsx";
export * from "./layout.tsx";
export * from "./link.tsx";
export * from "./live.tsx";
export * from "./page.tsx";
export * from "./state-badge.tsx";
export * from "./tabs.tsx";
export * from "./time.tsx";
