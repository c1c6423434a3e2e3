// Loaded by each Node in the sandbox. Notes errors for Tiercel.
const { appendFileSync } = require('fs');
const Module = require('module');

function note(seenIn, error) {
  try {
    appendFileSync(`${__dirname}/errors`, `${seenIn}\n${error?.stack ?? error}\0`);
  } catch {
    // A note must never change how the script ends.
  }
}

process.on('uncaughtExceptionMonitor', (error) => note('', error));

const resolve = Module._resolveFilename;
Module._resolveFilename = function (request, parent, ...rest) {
  try {
    return resolve.call(this, request, parent, ...rest);
  } catch (error) {
    // Libraries look for optional modules all the time.
    if (parent?.filename && !parent.filename.includes('/node_modules/')) note(parent.filename, error);
    throw error;
  }
};
