import { endTrouble, findTrouble, showTrouble } from "./contact.tsx";

const MAX_WAIT_MS = 10_000;

/** Returns a function that ends it. A browser gives a stream up for good at one bad answer, so this opens it again. */
export function follow(path: string, onData: (data: string) => void): () => void {
  let stream: EventSource;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let [failures, hasEnded] = [0, false];

  async function retry(): Promise<void> {
    stream.close();
    const trouble = await findTrouble();
    if (hasEnded) return;
    if (++failures > 2 || trouble === "signedOut") showTrouble(trouble);
    // Whoever signs in elsewhere comes back to this tab, which follows anew.
    if (trouble === "away") timer = setTimeout(open, Math.min(500 * 2 ** failures, MAX_WAIT_MS));
  }

  function open(): void {
    stream = new EventSource(path);
    stream.onopen = () => {
      failures = 0;
      endTrouble();
    };
    stream.onmessage = ({ data }: MessageEvent<string>) => onData(data);
    stream.onerror = () => void retry();
  }

  open();
  return () => {
    hasEnded = true;
    clearTimeout(timer);
    stream.close();
    if (failures > 0) endTrouble();
  };
}
