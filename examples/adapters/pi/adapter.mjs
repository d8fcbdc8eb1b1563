// pi's loadSkills, with its default folders switched off.
import { body, installedVersion, serveLoader } from "../serve.mjs";

import { readFileSync } from "node:fs";
import { loadSkills, stripFrontmatter } from "@mariozechner/pi-coding-agent";

/** @param {string[]} dirs */
async function* load(dirs) {
  const loaded = loadSkills({ skillPaths: dirs, includeDefaults: false, cwd: process.cwd(), agentDir: process.cwd() });
  for (const { name, description, filePath } of loaded.skills) {
    // pi reads the body in this way when a user types /skill:NAME.
    const content = await body(() => stripFrontmatter(readFileSync(filePath, "utf8")));
    yield { name, description, location: filePath, content };
  }
}

await serveLoader("pi", installedVersion("@mariozechner/pi-coding-agent", import.meta.url), load);
