// Gemini CLI's loadSkillsFromDir and SkillManager. The manager's own discoverSkills
// makes the same two calls, but on fixed folders, the user's home among them.
import { installedVersion, serve } from "../serve.mjs";

import { loadSkillsFromDir } from "@google/gemini-cli-core/dist/src/skills/skillLoader.js";
import { SkillManager } from "@google/gemini-cli-core/dist/src/skills/skillManager.js";

/** @param {{dirs: string[]}} params */
async function load({ dirs }) {
  const manager = new SkillManager();
  for (const dir of dirs) {
    manager.addSkills(await loadSkillsFromDir(dir));
  }
  /** @type {import("../serve.mjs").Skill[]} */
  const skills = [];
  for (const { name, description, location, body } of manager.getSkills()) {
    skills.push({ name, description, location, content: body });
  }
  return { skills };
}

const version = installedVersion("@google/gemini-cli-core", import.meta.url);
await serve({ name: "gemini-cli", version, profiles: ["loading"] }, { "skills/load": load });
