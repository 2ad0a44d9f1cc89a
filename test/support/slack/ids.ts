export const idOf = (name: string) => `U0${name.toUpperCase()}`;

export const TEAM = "T0LOOM";
export const BOT = "B0HEDDLE";
export const BOT_USER = idOf("heddle");
