import { Counter, Histogram, Registry } from "prom-client";

/** What this process has done. No label may hold a person, a Place or anything else that outsiders choose. */
export const processRegistry = new Registry();

const registers = [processRegistry];
const QUICK = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60];
const SLOW = [0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800];

const counter = <Label extends string>(name: string, help: string, labelNames: Label[]) =>
  new Counter({ name: `heddle_${name}_total`, help, labelNames, registers });

const timer = <Label extends string>(name: string, help: string, labelNames: Label[], buckets: number[]) =>
  new Histogram({ name: `heddle_${name}_seconds`, help, labelNames, buckets, registers });

export const metrics = {
  requests: timer("http_request", "Time to answer an HTTP request.", ["route", "status"], QUICK),
  events: counter("events", "Events that a Channel handed in, without duplicates.", ["channel", "kind"]),
  jobs: timer("job", "Time on a job, which ends `done`, `failed` or `interrupted`.", ["queue", "result"], SLOW),
  setAside: counter("jobs_set_aside", "Work that kept failing, and was set aside.", ["queue"]),
  calls: timer("model_call", "Time of a model call, with its retries.", ["tier", "model", "server", "result"], SLOW),
  tokens: counter("model_tokens", "Tokens used: `input`, `cached` and `output`, which do not overlap.", [
    "tier",
    "model",
    "type",
  ]),
  cost: counter("model_cost_usd", "Cost of the models that have a price.", ["tier", "model"]),
  effects: timer("effect", "Time from storing an Effect to its last state.", ["kind", "state"], SLOW),
  pruned: counter("pruned", "What retention has deleted.", ["kind"]),
};
