"use strict";

const names = ["Buffer", "__dirname", "__filename", "console", "process", "setTimeout"];
const globals = Object.fromEntries(names.map((name) => [name, "readonly"]));

module.exports = [require("@eslint/js").configs.recommended, { languageOptions: { globals } }];
