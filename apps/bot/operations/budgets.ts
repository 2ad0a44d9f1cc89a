import { z } from "zod";
import { ceilingsOf, listSpending, type Spending } from "../../../core/budgets/budgets.ts";
import { type Tariff } from "../../../core/models/model.ts";
import { priceOf, unpricedModels } from "../../../core/policy/prices.ts";
import { query, type StoreCall } from "../../../workers/feature/operation.ts";
import { labelAccounts } from "../../../workers/operations/labels.ts";
import { firstRows, more } from "../../../workers/operations/paging.ts";
import { currentPolicy } from "../../../workers/operations/reading.ts";

const TOP = 10;

const spanOf = ({ period }: Spending) => (period.length > "2026-01".length ? "day" : "month");

const spendingSchema = z.object({
  budget: z.string().describe("`total`, `strangers`, or `person` or `place` with an id."),
  period: z.string().describe("A day or a month, in UTC."),
  tokens: z.number(),
  usd: z.number(),
  hasUnpriced: z.boolean().describe("Whether `usd` leaves out calls of a model that had no price."),
  ceiling: z.object({ tokens: z.number(), usd: z.number().optional() }).nullable(),
});

export const budgets = {
  get: query({ needs: "admin", input: z.object({ more }) }, async ({ services }, { more }) => {
    const { db } = services.store;
    const { version, inForce } = await currentPolicy(services);
    const spending = await listSpending(db, inForce);
    const spent = (kind: "total" | "muse" | "strangers" | "place" | "person", id?: string) => {
      const of = (span: "day" | "month") => {
        const row = spending.find((each) => each.budget === (id ? `${kind} ${id}` : kind) && spanOf(each) === span);
        const { tokens = 0, usd = 0, hasUnpriced = false } = row ?? {};
        return { tokens, usd, hasUnpriced, ceiling: ceilingsOf(inForce, kind)[span] };
      };
      return { day: of("day"), month: of("month") };
    };
    /** Today's greatest spenders, and then this month's. */
    const top = (kind: string) => {
      const ids = spending
        .filter(({ budget }) => budget.startsWith(`${kind} `))
        .map(({ budget }) => budget.slice(kind.length + 1));
      return firstRows(TOP, more, () => [...new Set(ids)]);
    };
    const { rows: placeIds, cut: placesCut } = await top("place");
    const { rows: personIds, cut: peopleCut } = await top("person");
    const [places, person] = await Promise.all([
      db.place.findMany({ where: { id: { in: placeIds } }, select: { id: true, name: true } }),
      labelAccounts(db, personIds),
    ]);
    return {
      version,
      ceilings: inForce.budgets,
      prices: [...new Set([...Object.keys(inForce.models.prices), ...services.models.inUse(inForce.models)])].flatMap(
        (model) => {
          const own = priceOf(inForce, model);
          const { longer: _, ...price }: Partial<Tariff> = own ?? services.models.priceOf(model) ?? {};
          return price.input === undefined ? [] : { model, isOwn: own !== undefined, ...price };
        },
      ),
      unpriced: unpricedModels(inForce, services.models),
      needsPrices: services.live.dollarCeilings.length > 0,
      total: spent("total"),
      muse: spent("muse"),
      strangers: spent("strangers"),
      placesCut,
      peopleCut,
      places: placeIds.map((id) => ({
        id,
        name: places.find((each) => each.id === id)?.name ?? id,
        ...spent("place", id),
      })),
      people: personIds.map((id) => ({ id, name: person(id), ...spent("person", id) })),
    };
  }),
  spending: query(
    {
      api: { route: "GET /budgets", scope: "read", summary: "List today's and this month's spending" },
      returns: z.object({ budgets: z.array(spendingSchema) }),
    },
    async ({ services }: StoreCall) => ({
      budgets: await listSpending(services.store.db, (await currentPolicy(services)).inForce),
    }),
  ),
};
