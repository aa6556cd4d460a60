// Reaches into a runner that takes a reporter only from the project's own settings file.
"use strict";

/**
 * Calls `patch` with a CommonJS module's exports, should this process load it.
 * @param {string} ending The end of the module's path.
 * @param {(exported: any) => void} patch
 */
module.exports = function whenLoaded(ending, patch) {
  const load = require.extensions[".js"];
  require.extensions[".js"] = (module, file) => {
    load(module, file);
    if (file.endsWith(ending)) {
      patch(module.exports);
    }
  };
};
