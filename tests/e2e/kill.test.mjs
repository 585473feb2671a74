// Kills a server whose store is in a folder.
import { testKills } from "./store/kills.mjs";
import { folderWith } from "./support/command.mjs";

testKills((t) => folderWith(t, {}));
