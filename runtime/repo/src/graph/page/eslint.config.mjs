import js from "@eslint/js";

// `tsc --checkJs` knows the browser's names, and so finds those that are not defined.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
