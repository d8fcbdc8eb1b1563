// The skills middleware that createDeepAgent installs, on the local file system.
// It reads no bodies: the model opens SKILL.md itself.
import { installedVersion, serve } from "../serve.mjs";

import { createSkillsMiddleware, FilesystemBackend } from "deepagents";

/** @param {{dirs: string[]}} params */
async function load({ dirs }) {
  const middleware = createSkillsMiddleware({ backend: new FilesystemBackend(), sources: dirs });
  // An agent runs this hook on its empty state before the first call of its model.
  const beforeModel = /** @type {Function} */ (middleware.beforeModel);
  const state = await beforeModel({});
  /** @type {import("../serve.mjs").Skill[]} */
  const skills = [];
  for (const { name, description, path } of state.skillsMetadata) {
    skills.push({ name, description, location: path });
  }
  return { skills };
}

const version = installedVersion("deepagents", import.meta.url);
await serve({ name: "deepagents", version, profiles: ["loading"] }, { "skills/load": load });
