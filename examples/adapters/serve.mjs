// The adapter protocol for Node. Copy this file, and import it before your loader.
//
// An adapter catches nothing. This file decides what an exception means, so
// that a loader gets the same verdict whoever writes its adapter.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/**
 * @typedef {object} Skill
 * @property {string} name
 * @property {string} [description]
 * @property {string} [location] The absolute path of its SKILL.md.
 * @property {string} [content] The body. Leave it out if the loader does not read it.
 * @property {Record<string, unknown>} [optional_fields] Those that the loader keeps, by their keys in the frontmatter.
 */

// stdout carries the protocol alone, so from here on all that is printed goes to stderr.
const send = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

// When the loader throws in one of these methods, it has refused the request, and that is a result.
const refusals = new Map([
  ["skills/load", { skills: [] }],
  ["skills/list", { skills: [], skipped: [] }],
  ["skills/resource", {}],
]);

/**
 * Answers requests until stdin closes.
 * @param {{name: string, version: string, profiles: string[]}} info
 * @param {Record<string, (params: any) => unknown>} methods
 */
export async function serve(info, methods) {
  methods = { initialize: () => ({ protocol: 1, ...info, reads_resources: "skills/resource" in methods }), ...methods };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    let reply;
    try {
      reply = Object.hasOwn(methods, method)
        ? { result: await methods[method](params) }
        : { error: { code: -32601, message: `unknown method ${method}` } };
    } catch (error) {
      reply = refusals.has(method)
        ? { result: { ...refusals.get(method), error: logged(error) } }
        : { error: { code: -32603, message: logged(error) } };
    }
    // An optional field that the loader lost is sent as null, since one that is left out is not checked.
    send(JSON.stringify({ jsonrpc: "2.0", id, ...reply }, (_, value) => value ?? null) + "\n");
  }
}

/**
 * Serves the loading profile.
 * @param {string} name
 * @param {string} version
 * @param {(dirs: string[]) => AsyncIterable<Skill> | Iterable<Skill>} load Gives the skills.
 * @param {(dirs: string[], name: string, path: string) => Promise<string | Uint8Array | null | undefined>} [read]
 *   Gives one file of a skill.
 */
export function serveLoader(name, version, load, read) {
  /** @type {Record<string, (params: any) => unknown>} */
  const methods = {
    "skills/load": async ({ dirs }) => {
      const skills = [];
      for await (const skill of load(dirs)) skills.push(skill);
      return { skills };
    },
  };
  if (read) {
    methods["skills/resource"] = async ({ dirs, name, path }) => {
      const data = await read(dirs, name, path);
      return data == null ? { error: "the loader has no such resource" } : { base64: Buffer.from(data).toString("base64") };
    };
  }
  return serve({ name, version, profiles: ["loading"] }, methods);
}

/**
 * Calls a loader that reads a body on demand. A failure there costs the body, and not the listing.
 * @param {() => string | undefined | Promise<string | undefined>} read
 * @returns {Promise<string>}
 */
export async function body(read) {
  try {
    return (await read()) ?? "";
  } catch (error) {
    return logged(error);
  }
}

/** @param {unknown} error */
function logged(error) {
  console.error(error);
  return String(error);
}

/**
 * Returns the version of a package in the node_modules beside a module.
 * @param {string} name
 * @param {string} moduleURL
 * @returns {string}
 */
export function installedVersion(name, moduleURL) {
  const manifest = new URL(`node_modules/${name}/package.json`, moduleURL);
  return JSON.parse(readFileSync(manifest, "utf8")).version;
}
