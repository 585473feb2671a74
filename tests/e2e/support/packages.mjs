// The packages that the build has installed. Unlike import, require finds them through NODE_PATH.
import { createRequire } from "node:module";

export const requirePackage = createRequire(import.meta.url);
