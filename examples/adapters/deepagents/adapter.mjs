// The skills middleware that createDeepAgent installs, on the local file system.
// It reads no bodies: the model opens SKILL.md itself.
import { installedVersion, serveLoader } from "../serve.mjs";

import { createSkillsMiddleware, FilesystemBackend } from "deepagents";

/** @param {string[]} dirs */
async function* load(dirs) {
  const middleware = createSkillsMiddleware({ backend: new FilesystemBackend(), sources: dirs });
  // An agent runs this hook on its empty state before the first call of its model.
  const beforeModel = /** @type {Function} */ (middleware.beforeModel);
  const state = await beforeModel({});
  for (const { name, description, path, license, compatibility, metadata, allowedTools } of state.skillsMetadata) {
    yield { name, description, location: path, optional_fields: { license, compatibility, metadata, "allowed-tools": allowedTools } };
  }
}

await serveLoader("deepagents", installedVersion("deepagents", import.meta.url), load);
