// The skills of a Mastra Workspace, on the local file system.
import { body, installedVersion, serveLoader } from "../serve.mjs";

import { join } from "node:path";
import { Workspace } from "@mastra/core/workspace";

/** @param {string[]} dirs */
const open = (dirs) => new Workspace({ skills: dirs }).skills;

/** @param {string[]} dirs */
async function* load(dirs) {
  const skills = open(dirs);
  for (const { name, description, path, license, compatibility, metadata } of (await skills?.list()) ?? []) {
    const content = await body(async () => (await skills?.get(path))?.instructions);
    yield { name, description, location: join(path, "SKILL.md"), content, optional_fields: { license, compatibility, metadata } };
  }
}

await serveLoader("mastra", installedVersion("@mastra/core", import.meta.url), load, async (dirs, name, path) =>
  path.startsWith("assets/") ? open(dirs)?.getAsset(name, path) : open(dirs)?.getReference(name, path),
);
