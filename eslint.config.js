import js from "@eslint/js";
import globals from "globals";

const DASHBOARD = "app/beltsort/dashboard";
// These files date from release 1.0, and are not linted. Every other file is.
const FROM_1_0 = [
  "batch/batch-form.js",
  "batch/batch.js",
  "batch/outline-worker.js",
  "batch/outline.js",
  "batch/preview.js",
  "belt/bars.js",
  "belt/belt-view.js",
  "belt/belt.js",
  "belt/chart.js",
  "belt/levels.js",
  "control/candidate.js",
  "control/commands.js",
  "control/order-editor.js",
  "control/resolve.js",
  "control/stops.js",
  "main.js",
  "page/arms.js",
  "page/connection.js",
  "page/downloads.js",
  "page/history.js",
  "page/job-panel.js",
  "page/job-view.js",
  "page/sign-in.js",
  "page/source.js",
  "parts/dom.js",
  "parts/notices.js",
  "parts/panel.js",
  "parts/words.js",
  "service/api.js",
  "service/csv.js",
  "service/lanes.js",
  "service/lists.js",
  "service/poll.js",
  "service/token.js",
];

export default [
  { ignores: FROM_1_0.map((file) => `${DASHBOARD}/${file}`) },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "smart"],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
