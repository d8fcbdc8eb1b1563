// The skills of a VoltAgent Workspace, on the local file system.
import { body, installedVersion, serveLoader } from "../serve.mjs";

import { NodeFilesystemBackend, Workspace } from "@voltagent/core";

/** @param {string[]} rootPaths */
async function* load(rootPaths) {
  const backend = new NodeFilesystemBackend({ virtualMode: false, contained: false });
  const { skills } = new Workspace({ filesystem: { backend }, skills: { rootPaths, autoDiscover: false } });
  for (const { id, name, description, path } of (await skills?.discoverSkills()) ?? []) {
    yield { name, description, location: path, content: await body(async () => (await skills?.loadSkill(id))?.instructions) };
  }
}

await serveLoader("voltagent", installedVersion("@voltagent/core", import.meta.url), load);
