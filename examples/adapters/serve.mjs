// The adapter protocol for Node. Copy this file, and import it before your loader.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/** @typedef {{name: string, description?: string, location?: string, content?: string}} Skill */

// stdout carries the protocol alone, so from here on all that is printed goes to stderr.
const send = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/**
 * Answers requests until stdin closes. What a method throws becomes a JSON-RPC error.
 * @param {{name: string, version: string, profiles: string[]}} info
 * @param {Record<string, (params: any) => unknown>} methods
 */
export async function serve(info, methods) {
  methods = { initialize: () => ({ protocol: 1, ...info }), ...methods };
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    let reply;
    try {
      reply = Object.hasOwn(methods, method)
        ? { result: await methods[method](params) }
        : { error: { code: -32601, message: `unknown method ${method}` } };
    } catch (error) {
      console.error(error);
      reply = { error: { code: -32603, message: String(error) } };
    }
    send(JSON.stringify({ jsonrpc: "2.0", id, ...reply }) + "\n");
  }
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
