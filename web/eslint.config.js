import javascript from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config({ ignores: ["dist"] }, javascript.configs.recommended, {
  files: ["**/*.ts", "**/*.tsx"],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    // Names and tags come from users' files, and must stay text.
    "no-restricted-syntax": [
      "error",
      { selector: "[name=/^(innerHTML|outerHTML|dangerouslySetInnerHTML)$/]", message: "Users' text stays text." },
    ],
  },
});
