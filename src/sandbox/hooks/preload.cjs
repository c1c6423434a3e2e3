// Loaded by each Node in the sandbox. Notes errors for Tiercel.
const { appendFileSync } = require("node:fs");

/** @typedef {(request: string, parent?: { filename?: string }, ...rest: unknown[]) => string} Resolve */
const loader = /** @type {{ _resolveFilename: Resolve }} */ (/** @type {unknown} */ (require("node:module")));

/**
 * @param {string} seenIn The file that may have caught the error, or nothing.
 * @param {unknown} error
 */
function note(seenIn, error) {
  try {
    appendFileSync(`${__dirname}/errors`, `${seenIn}\n${error instanceof Error ? error.stack : error}\0`);
  } catch {
    // A note must never change how the script ends.
  }
}

process.on("uncaughtExceptionMonitor", (error) => note("", error));

const resolve = loader._resolveFilename;
/** @type {Resolve} */
loader._resolveFilename = function (request, parent, ...rest) {
  try {
    return resolve.call(this, request, parent, ...rest);
  } catch (error) {
    // Libraries look for optional modules all the time.
    if (parent?.filename && !parent.filename.includes("/node_modules/")) note(parent.filename, error);
    throw error;
  }
};
