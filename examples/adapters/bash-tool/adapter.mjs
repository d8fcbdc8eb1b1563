// Vercel's bash-tool: the skill tool, and the files that it gives for upload to a sandbox.
import { body, installedVersion, serveLoader } from "../serve.mjs";

import { join } from "node:path";
import { experimental_createSkillTool as createSkillTool } from "bash-tool";

/** @param {string[]} dirs */
async function* load(dirs) {
  for (const skillsDirectory of dirs) {
    const { skills, skill: tool } = await createSkillTool({ skillsDirectory });
    const execute = /** @type {Function} */ (tool.execute);
    for (const { name, description, localPath } of skills) {
      const content = await body(async () => (await execute({ skillName: name })).instructions);
      yield { name, description, location: join(localPath, "SKILL.md"), content };
    }
  }
}

await serveLoader("bash-tool", installedVersion("bash-tool", import.meta.url), load, async (dirs, name, path) => {
  const { files } = await createSkillTool({ skillsDirectory: dirs[0] });
  return files[`./skills/${name}/${path}`];
});
