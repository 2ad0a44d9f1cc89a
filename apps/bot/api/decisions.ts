import { z } from "zod";
import { ApprovalState } from "../../../core/database/generated/enums.ts";

export const approvalSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  tool: z.string().describe("Of its first action."),
  shown: z.string().describe("Each action that it covers, exactly."),
  reason: z.string(),
  decider: z.string().nullable().describe("The requester, where they may decide."),
  adminsDecide: z.boolean(),
  state: z.enum(ApprovalState),
  decidedBy: z.string().nullable(),
  expiresAt: z.date(),
  createdAt: z.date(),
});

export const doubtSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  placeId: z.string(),
  question: z.string(),
  holder: z.string().nullable().describe("An actor, `admins` or a Session's id. Null once it is closed."),
  ruling: z.string().nullable(),
  ruledBy: z.string().nullable(),
  createdAt: z.date(),
});
