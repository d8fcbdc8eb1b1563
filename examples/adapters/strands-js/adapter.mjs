// The AgentSkills plugin of Strands Agents for TypeScript, in an agent that is never run.
import { installedVersion, serve } from "../serve.mjs";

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

/** @param {{dirs: string[]}} params */
async function load({ dirs }) {
  const plugin = new AgentSkills({ skills: dirs });
  const agent = new Agent({ model: new NoModel(), plugins: [plugin] });
  await agent.initialize();
  /** @type {import("../serve.mjs").Skill[]} */
  const skills = [];
  for (const { name, description, path, instructions } of await plugin.getAvailableSkills(agent)) {
    skills.push({ name, description, location: path && join(path, "SKILL.md"), content: instructions });
  }
  return { skills };
}

const version = installedVersion("@strands-agents/sdk", import.meta.url);
await serve({ name: "strands-js", version, profiles: ["loading"] }, { "skills/load": load });
