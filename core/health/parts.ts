export const PARTS = ["web", "workers", "watchdog"] as const;

export type Part = (typeof PARTS)[number];
