import { z } from "zod";
import { tryJson } from "../../json.ts";
import type { Message, ModelRequest, ToolCall, ToolSpec } from "../model.ts";

// A model writes its calls in its family's own markup, and its server is to take them out. Where the model slips, or
// the server has no parser for that family, they arrive as text.

const MARKUP = [
  // Hermes, Qwen, GLM, MiniMax, DeepSeek, Claude. A tag that is only spoken of is followed by words.
  /<(?:[\w-]+:|｜DSML｜)?(?:tool_?calls?|function_calls?|tools)>(?=\s*(?:[[{<]|$|[\w.-]+\s*(?:[({<\n]|$)))/,
  /<function=[\w.-]+|<(?:[\w-]+:|｜DSML｜)?invoke name="/,
  // Mistral, Phi, and the special tokens of Llama, Kimi, Gemma, Granite and DeepSeek.
  /\[TOOL_CALLS]|^functools\[|<[|｜](?:tool[_▁]call|python_(?:tag|start))/,
  // gpt-oss.
  /(?:<\|start\|>)?(?:assistant)?(?:<\|channel\|>)?(?:commentary|analysis)? ?to=functions\./,
  /^```tool_(?:code|call)/,
].map(({ source }) => source);
const OPENING = new RegExp(MARKUP.join("|"), "gim");
/** With no markup, it is a call only if it names a tool on offer: as JSON, or as Python. */
const BARE =
  /^(?<fence>```\w*\s{1,8})?(?:\[?\s{0,8}\{\s{0,8}(?:"type": ?"function",\s{0,8})?"name": ?"(?<json>[\w-]+)",\s{0,8}"(?:arguments|parameters)"|\[(?<listed>[\w-]+)\(|(?<alone>[\w-]+)\((?:\w+=|\{|\)$))/gm;
const CODE =
  /^ {0,8}(`{3,}|~{3,})[\s\S]*?(?:^ {0,8}\1|(?![\s\S]))|``[^`\n].*?(?:``|$)|`[^`\n]*(?:`|(?![\s\S]))|^ {0,8}>.*|\n(?:\n(?: {4}|\t).*)+/gm;

/** Where the first call begins. What is in code or a quotation is shown to the reader, and is no call. */
function findCall(text: string, tools: ToolSpec[]): { at: number; isBare: boolean } | undefined {
  const bare = [...text.matchAll(BARE)].filter(({ index, groups = {} }) => {
    const name = groups.json ?? groups.listed ?? groups.alone;
    // Code that the answer goes on after is an example, and Python in a fence is just code.
    const isExample = groups.fence && (!groups.json || /\n```\s*[^\s`]/.test(text.slice(index)));
    return !isExample && tools.some((tool) => tool.name === name);
  });
  const found = [...text.matchAll(OPENING), ...bare].sort((one, other) => one.index - other.index);
  const code = found.length > 0 ? [...text.matchAll(CODE)] : [];
  const first = found.find(
    ({ index }) => !code.some((span) => span.index < index && index < span.index + span[0].length),
  );
  return first && { at: first.index, isBare: first.groups !== undefined };
}

/** The end of a text, where it is too short yet to tell whether a call begins. */
const UNDECIDED =
  /<\|.*$|<[^\s>]*(?: [\w="]*)?$|\[[A-Z_]*$|(?:^|\n)(?:```\w*\s*)?[[{][\s\S]*$|(?:^|\n)`+\w*\s*$|\b(?:\w+ )?to=[\w.]*$/;
const MAX_UNDECIDED = 100;

/** What of an unfinished answer is sure to be no call. */
export function beforeCalls(text: string, tools: ToolSpec[]): string {
  const before = text.slice(0, findCall(text, tools)?.at);
  const lineAt = before.lastIndexOf("\n") + 1;
  const word = before.slice(lineAt).replace(/\(\w*$/, "");
  const said = tools.some(({ name }) => name.startsWith(word)) ? before.slice(0, lineAt) : before;
  const from = Math.max(0, said.length - MAX_UNDECIDED);
  const undecided = said.slice(from).search(UNDECIDED);
  return undecided < 0 ? said : said.slice(0, from + undecided);
}

/** The words before the calls, and those calls: none, unless all of them can be read. Nothing if there is no call. */
export function takeCalls(
  text: string,
  { messages, tools }: Pick<ModelRequest, "messages" | "tools">,
): { text: string; calls: ToolCall[] } | undefined {
  const found = findCall(text, tools);
  if (!found) return undefined;
  const [before, written] = [text.slice(0, found.at).trimEnd(), text.slice(found.at)];
  // With no tool to call, as in a summary, it is only a quotation.
  if (tools.length === 0 && repeats(messages, written.split("\n\n", 1))) return undefined;
  const read = fromTags(written) ?? fromJson(written) ?? [];
  // After words, JSON with no markup may be an example. What the model has read is somebody else's call.
  const isMeant =
    tools.length > 0 &&
    !(found.isBare && before) &&
    !repeats(
      messages,
      read.map(({ source }) => source),
    );
  const calls = isMeant ? read : [];
  return { text: before, calls: calls.map(({ name, args }) => ({ id: "", name, args: JSON.stringify(args) })) };
}

/** A prompt escapes what it quotes, and a model that repeats it may space it anew. */
const lettersOf = (text: string) => text.replace(/&#?\w+;|\\+[nrt]|[^\p{L}\p{N}]/gu, "").toLowerCase();

function repeats(messages: Message[], texts: string[]): boolean {
  const read = messages.flatMap(({ role, text }) => (role === "assistant" ? [] : lettersOf(text)));
  return texts.map(lettersOf).some((letters) => read.some((each) => each.includes(letters)));
}

/** `source` is its name and arguments as they were written. */
type Written = { name: string; args: unknown; source: string };

const IN_TAGS =
  /<(?:function=|[^\s<>]*invoke name=")([\w.-]+)"?>([\s\S]*?)<\/[^\s<>]*(?:function|invoke)>|<tool_call>([\w.-]+)([\s\S]*?)<\/tool_call>/g;
const PARAMETER =
  /<(?:parameter=|[^\s<>]*parameter name="|arg_key>)([^"<>]+)(?:<\/arg_key>\s*<arg_value|"[^<>]*)?>\n?([\s\S]*?)\n?<\/[^\s<>]*(?:parameter|arg_value)>/g;
const WRAPPING = /<\/?[^\s<>]*calls?>/g;

/** Each argument in a tag of its own, or all as JSON inside the call's tag. */
function fromTags(written: string): Written[] | undefined {
  if (written.replace(IN_TAGS, "").replace(WRAPPING, "").trim()) return undefined;
  const calls = [...written.matchAll(IN_TAGS)].map(([source, name, inside, otherName = "", otherInside = ""]) => {
    const body = inside ?? otherInside;
    const pairs = [...body.matchAll(PARAMETER)].map(([, key = "", value]) => [key, value] as const);
    return {
      source,
      name: name ?? otherName,
      args: body.replace(PARAMETER, "").trim() ? tryJson(body) : Object.fromEntries(pairs),
    };
  });
  return calls.every(({ args }) => args) ? calls : undefined;
}

const named = z
  .object({ name: z.string(), arguments: z.unknown().optional(), parameters: z.unknown().optional() })
  .transform((call) => ({ name: call.name, args: call.arguments ?? call.parameters ?? {} }));
const NAME_BEFORE = /(?:functions\.|\[TOOL_CALLS]|<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?)([\w-]+)/;
/** All that may stand round a call's JSON. */
const FRAME =
  /<[^\s<>]+>|\[(?:TOOL_CALLS|ARGS)]|```\w*|to=|:\d+|\b(?:functools|assistant|commentary|analysis|json)|[\s[\],;]/g;

/** Objects that each name their tool, or follow its name. */
function fromJson(written: string): Written[] | undefined {
  const calls: Written[] = [];
  let [depth, start, end] = [0, 0, 0];
  for (const { 0: token, index } of written.matchAll(/"(?:[^"\\]|\\.)*(?:"|$)|[{}]/gs)) {
    if (token === "{" && depth++ === 0) start = index;
    if (token !== "}" || --depth > 0) continue;
    const [frame, args] = [written.slice(end, start), tryJson(written.slice(start, index + 1))];
    const name = NAME_BEFORE.exec(frame)?.[1];
    const call = name && args ? { name, args } : named.safeParse(args).data;
    if (!call || frame.replace(NAME_BEFORE, "").replace(FRAME, "")) return undefined;
    const from = name ? end + frame.search(NAME_BEFORE) : start;
    end = index + 1;
    calls.push({ ...call, source: written.slice(from, end) });
  }
  return written.slice(end).replace(FRAME, "") ? undefined : calls;
}
