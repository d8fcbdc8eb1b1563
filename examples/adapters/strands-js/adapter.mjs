// The AgentSkills plugin of Strands Agents for TypeScript, in an agent that is never run.
import { installedVersion, serveLoader } from "../serve.mjs";

import { join } from "node:path";
import { Agent, Model } from "@strands-agents/sdk";
import { AgentSkills } from "@strands-agents/sdk/vended-plugins/skills";

/** Stands in for the default model, which is a client of Amazon Bedrock. */
class NoModel extends Model {
  updateConfig() {}

  getConfig() {
    return {};
  }

  /** @returns {never} */
  stream() {
    throw new Error("loading skills must not call a model");
  }
}

/** @param {string[]} dirs */
async function* load(dirs) {
  const plugin = new AgentSkills({ skills: dirs });
  const agent = new Agent({ model: new NoModel(), plugins: [plugin] });
  await agent.initialize();
  for (const skill of await plugin.getAvailableSkills(agent)) {
    const { name, description, path, instructions, license, compatibility, metadata, allowedTools } = skill;
    const optional_fields = { license, compatibility, metadata, "allowed-tools": allowedTools };
    yield { name, description, location: path && join(path, "SKILL.md"), content: instructions, optional_fields };
  }
}

await serveLoader("strands-js", installedVersion("@strands-agents/sdk", import.meta.url), load);
