import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // The files are joined into one script, so tsc is what checks names across them.
    languageOptions: { ecmaVersion: 2022, sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from a profile must stay text.",
        })),
      ],
    },
  },
];
