type Field = {
  label: string;
  hint?: string;
  example?: string;
  /** It is never shown again. So is any whose name ends in `_KEY`, `_SECRET` or `_TOKEN`. */
  isSecret?: boolean;
  /** It can be forgotten once it is saved. */
  isOptional?: true;
  isLong?: true;
  /** The field with the address that this key was entered for. */
  isKeyOf?: string;
  /** With this in the environment, the whole connection is the environment's. */
  isSwitch?: true;
  /** It is given only to a service that calls this server, which is therefore open to others. */
  isForWebhooks?: true;
};

/** A card in the console's setup. `steps` and `connected` are Markdown. */
export type Form = {
  description: string;
  /** The settings that the console may store. The address of a service that is sent a saved key is not one. */
  fields: Record<string, Field>;
  /** What leads to the fields' values. `address` is where the visitor reaches Heddle. */
  steps?(address: string): string;
  /** What the steps have people paste, such as a manifest. */
  paste?: { called: string; read(): string };
  /** What to do next, once it is on. */
  connected?(mention: string, invitation?: string): string;
};
