import { FEATURES } from "../../apps/bot/features.ts";
import { parseCommand } from "../../core/events/commands.ts";
import { grammarOf } from "../../workers/feature/command.ts";
import { rolesOf, toolNamesOf } from "../../workers/feature/feature.ts";

export const GRAMMAR = grammarOf(FEATURES);
export const TOOL_NAMES = toolNamesOf(FEATURES);
export const BUILT_IN_ROLES = rolesOf(FEATURES);

export const commandIn = (ask, inChat = false) => parseCommand(GRAMMAR, ask, inChat);
