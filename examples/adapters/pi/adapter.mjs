// pi's loadSkills, with its default folders switched off.
import { installedVersion, serve } from "../serve.mjs";

import { readFileSync } from "node:fs";
import { loadSkills, stripFrontmatter } from "@mariozechner/pi-coding-agent";

/** @param {{dirs: string[]}} params */
function load({ dirs }) {
  const loaded = loadSkills({ skillPaths: dirs, includeDefaults: false, cwd: process.cwd(), agentDir: process.cwd() });
  /** @type {import("../serve.mjs").Skill[]} */
  const skills = [];
  for (const { name, description, filePath } of loaded.skills) {
    // pi reads the body in this way when a user types /skill:NAME.
    const content = stripFrontmatter(readFileSync(filePath, "utf8"));
    skills.push({ name, description, location: filePath, content });
  }
  return { skills };
}

const version = installedVersion("@mariozechner/pi-coding-agent", import.meta.url);
await serve({ name: "pi", version, profiles: ["loading"] }, { "skills/load": load });
