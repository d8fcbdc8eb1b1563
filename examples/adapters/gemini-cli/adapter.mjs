// Gemini CLI's loadSkillsFromDir and SkillManager. The manager's own discoverSkills
// makes the same two calls, but on fixed folders, the user's home among them.
import { installedVersion, serveLoader } from "../serve.mjs";

import { loadSkillsFromDir } from "@google/gemini-cli-core/dist/src/skills/skillLoader.js";
import { SkillManager } from "@google/gemini-cli-core/dist/src/skills/skillManager.js";

/** @param {string[]} dirs */
async function* load(dirs) {
  const manager = new SkillManager();
  for (const dir of dirs) {
    manager.addSkills(await loadSkillsFromDir(dir));
  }
  for (const { name, description, location, body } of manager.getSkills()) {
    yield { name, description, location, content: body };
  }
}

await serveLoader("gemini-cli", installedVersion("@google/gemini-cli-core", import.meta.url), load);
