// The arena's typed client.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { importGenerated } from "./generated.mjs";

const FOLDER = fileURLToPath(new URL("../../../modules/examples/arena/protocol", import.meta.url));

export const arena = await importGenerated(
  ...readdirSync(FOLDER).map((name) => join(FOLDER, name)),
);
