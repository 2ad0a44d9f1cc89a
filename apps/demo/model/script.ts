/** `heard` is what was put to the model, and `results` is what its tools gave back. `last` may be either. */
type Prompt = { tools: string[]; heard: string[]; results: string[]; last: string };
type Move = { say?: string; call?: string; args?: object; pauseMs?: number };

/** What the simulated people say. The script knows its cues by these very words. */
export const LINES = {
  task: "why does CI take ten minutes? See issue 1.",
  steer: "Leave the tests alone. What can we do about the install?",
  remember: "remember that releases freeze on Wednesdays at noon.",
  recall: "can I release this on Thursday?",
  loop: "tell me when the deploy of main has finished.",
  approval: "close this as a duplicate of #1.",
};

const BRIEFS = {
  task: "Find out why CI takes ten minutes, and suggest a remedy.",
  loop: "Report when the deploy of main has finished.",
  approval: "Close this issue as a duplicate of #1.",
};

const LABEL = "(Scripted model)";
const FREE_TEXT = `I follow a script, so I cannot understand that. These do work:

- “remember that …”, and then a question about it
- “review #3”
- “status” and “help”`;

const REVIEW = {
  summary: `${LABEL} Retries a charge up to three times when the gateway fails. Every checkout goes through this code.`,
  findings: [
    {
      path: "src/charge.ts",
      line: 5,
      severity: "high",
      title: "A retry can charge the customer twice",
      body: "Each attempt sends a new idempotency key. If the gateway takes the money and then answers 502, it sees the retry as another payment. Keep the order's id as the key.",
      suggestion: '    const response = await post("/charges", order.id, order);',
    },
    {
      path: "src/charge.ts",
      line: 7,
      severity: "medium",
      title: "The card number is written to the log",
      body: "`order` holds `card`, so each failed payment prints it. Log the order's id and the status.",
      suggestion: '    console.warn("Payment failed", order.id, response.status);',
    },
  ],
};

const saying = (text: string): Move => ({ say: `${LABEL} ${text}` });

export function nextMove(prompt: Prompt): Move {
  const { tools, heard, last } = prompt;
  const isFor = (brief: string) => heard[0]?.includes(`## Brief\n${brief}`);
  if (tools.includes("stay_silent")) return route(prompt);
  if (tools.includes("submit_review")) return review(prompt);
  if (tools.includes("submit_verdicts")) return verify(prompt);
  if (heard.length > 1 && last.includes("## To handle") && !last.includes(LINES.steer)) return saying(FREE_TEXT);
  if (isFor(BRIEFS.task)) return investigate(prompt);
  if (isFor(BRIEFS.loop)) return goInCircles(prompt);
  if (isFor(BRIEFS.approval)) return closeDuplicate(prompt);
  return saying("The script has no part for this.");
}

function route({ heard: [input = ""], results: [result] }: Prompt): Move {
  const [context = "", request = ""] = input.split("\n## To handle\n");
  if (result) return saying(result.startsWith("Kept") ? "I will remember that." : result);

  const cue = (["task", "loop", "approval"] as const).find((name) => request.includes(LINES[name]));
  if (cue) return { call: "start_session", args: { role: "assistant", brief: BRIEFS[cue] } };
  if (request.includes(LINES.steer)) return { call: "feed_session", args: { session: /ses_\w+/.exec(context)?.[0] } };
  const fact = /\bremember that (.+)/i.exec(request)?.[1];
  if (fact) return { call: "remember", args: { text: fact.replace(/^./, (first) => first.toUpperCase()) } };

  // Which Memories are in the prompt is Heddle's own doing.
  const recalled = /^- mem_\w+ \(.*?\): (.+)/m.exec(context)?.[1];
  const isAskedFor = recalled && sharesWord(recalled, request);
  return saying(isAskedFor ? `The closest thing that I remember is: “${recalled}”` : FREE_TEXT);
}

/** By the first four letters, so that "release" meets "Releases". A Memory with no such word goes with anything. */
const sharesWord = (memory: string, request: string) =>
  memory
    .toLowerCase()
    .match(/(?<!\p{L})\p{L}{4}/gu)
    ?.some((start) => request.toLowerCase().includes(start)) ?? true;

const review = ({ results }: Prompt): Move =>
  results.length === 0
    ? { say: "The key has changed, so I will see what the gateway does with it.", ...reading("src/gateway.ts") }
    : { call: "submit_review", args: REVIEW };

function verify({ heard: [input = ""] }: Prompt): Move {
  const numbers = input.match(/(?<=^### Finding )\d+/gm) ?? [];
  const verdicts = numbers.map((finding) => ({ finding, verdict: "stands", reason: "The diff shows it." }));
  return { call: "submit_verdicts", args: { verdicts } };
}

const reading = (path: string): Move => ({ call: "read_file", args: { path } });

function investigate({ heard, results }: Prompt): Move {
  const showing = (done: string[], now: string, next: string[]) => ({
    call: "show_progress",
    args: { done, now, next },
  });
  const steps = [
    showing([], "Reading the issue", ["Find the slow step", "Suggest a remedy"]),
    { call: "read_issue", args: { number: 1 } },
    showing(["Read the issue"], "Finding the slow step", ["Suggest a remedy"]),
    reading(".github/workflows/ci.yml"),
  ];
  const remedy = heard.some((text) => text.includes(LINES.steer))
    ? "Add `cache: npm` to the `setup-node` step. I have left the tests alone, as you asked."
    : "Cache the install, and split the tests over several jobs.";
  const report = saying(`\`npm ci\` takes 6 min 40 s, because \`ci.yml\` caches nothing. ${remedy}`);
  // Slow enough for Grace to get a word in.
  return { ...(steps[results.length] ?? report), pauseMs: 1500 };
}

/** It heeds no nudge. It slows down as it goes, so that the watchdog comes before the Role's limit on Steps. */
const goInCircles = ({ results }: Prompt): Move => ({
  call: "list_checks",
  pauseMs: 4 * results.length ** 2,
});

function closeDuplicate({ results, last }: Prompt): Move {
  if (results.length === 0) return { call: "read_issue", args: { number: 1 } };
  if (results.length === 1) return { call: "close_issue", args: { number: 2, reason: "not_planned", confidence: 0.9 } };
  return saying(/not done|Error:/.test(last) ? "I was not allowed to close this." : "Closed as a duplicate of #1.");
}
