import type { Place } from "../places/places.ts";

export type Team = { slug: string; name: string };

/** The closed lists from which an issue or a pull request is given a value. */
export interface Choices {
  /** Those that are open. */
  milestones(place: Place): Promise<{ number: number; name: string }[]>;
  /** Those of the repository's organisation that all its members can see. */
  teams(place: Place): Promise<Team[]>;
  /** Whether a review can be asked of this login. */
  isCollaborator(place: Place, login: string): Promise<boolean>;
}
