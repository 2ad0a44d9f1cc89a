import { createContext } from "react";

/** The account that is signed in. */
export const Visitor = createContext("");
