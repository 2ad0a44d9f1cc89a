import { styled } from "../../core/terminal/output.ts";
import { clip, paragraphs } from "../../core/text.ts";
import { render } from "../bot/commands/chat/replies.ts";
import type { Told } from "./day.ts";
import type { RealModel } from "./model/settings.ts";

const MAX_LINE_LENGTH = 500;

const link = (label: string, url: string) => `${styled("gray", label.padEnd(11))}${url}`;

const aboutModel = (real?: RealModel) =>
  real
    ? `The model is **${real.names.join(" and ")}**, from your settings, and **its calls may cost money**: the demo allows two million tokens a day. Only the looping Session is scripted. \`--scripted\` uses no real model.`
    : "The model is **scripted**: nothing is spent, and nothing leaves this machine. For a real one, set `OPENAI_API_KEY` and `HEDDLE_STRONG_MODEL`.";

export const narration = {
  opening: (folder: string, real?: RealModel) =>
    render(
      paragraphs(
        `**This is the real Heddle, with a simulated GitHub, Slack and team.** It runs in ${folder}, which Ctrl-C removes.`,
        aboutModel(real),
      ),
    ),

  signIn: (url: string) =>
    `${render("**Sign in to the console** with this link first. It works once, and typing `/link` makes another.")}\n${url}`,

  scene({ title, lines, page, posted }: Told, consoleUrl: string, number?: number): string {
    const quoted = lines.map((line) => clip(line, MAX_LINE_LENGTH).replace(/\n+/g, " "));
    return [
      styled("bold", number ? `${number}. ${title}` : title),
      render(`> ${quoted.join("\\\n> ")}`),
      link("Console", consoleUrl + page),
      ...(posted ? [link("As posted", posted)] : []),
    ].join("\n");
  },

  invitation: (real?: RealModel) =>
    render(
      `**Your turn.** What you type here is your Slack DM with Heddle. ${
        real ? "Ask anything about the repository" : "Try “remember that the wifi is called Loom”, then ask about it"
      }, or say “help”. Ctrl-C ends the demo.`,
    ),

  notYet: styled("gray", "That will be sent after the last scene."),
  stopping: "Stopping, and removing the folder…",
  farewell: render("The demo is over. `heddle start` runs a Heddle of your own."),
};
