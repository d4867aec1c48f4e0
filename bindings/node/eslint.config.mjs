import js from "@eslint/js";

export default [
  js.configs.recommended,
  // tsc knows Node's globals, and reports any name that is not defined.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.js", "**/*.cjs"], languageOptions: { sourceType: "commonjs" } },
];
