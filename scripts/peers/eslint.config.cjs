// Two rules about titles, and no type checking: ESLint at its quickest.
const parser = require("@typescript-eslint/parser");
const jest = require("eslint-plugin-jest");

module.exports = [
  {
    files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"],
    languageOptions: { parser, parserOptions: { ecmaFeatures: { jsx: true } } },
    linterOptions: { noInlineConfig: true },
    plugins: { jest },
    rules: { "jest/no-identical-title": "warn", "jest/valid-title": "warn" },
    settings: { jest: { version: 30 } },
  },
];
