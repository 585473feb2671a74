// Builds C# projects for tests. CMake adds such a test only `if(TICKYARD_DOTNET)`.
import { execFile } from "node:child_process";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../package/pages.mjs";

/** Within CMake's build folder, whose `bin` holds the command. */
export const DOTNET_FOLDER = join(process.env.TICKYARD, "../../dotnet");

/**
 * Builds a .csproj, given from the repository's root, and resolves to the folder of its output.
 * Each has its own copy of what it refers to, so tests may build at once. Analysers are for lint.
 */
export async function buildProject(project, properties = {}) {
  const artifacts = join(DOTNET_FOLDER, basename(project, ".csproj"));
  const output = join(artifacts, "output");
  const flags = Object.entries({ RunAnalyzers: false, ...properties }).map(
    ([name, value]) => `-p:${name}=${value}`,
  );
  flags.push("--configuration", "Release", "--disable-build-servers", "-maxCpuCount:1");
  flags.push("--artifacts-path", artifacts, "--output", output);
  await promisify(execFile)("dotnet", ["build", project, ...flags], { cwd: ROOT }).catch(
    (error) => {
      throw new Error(`${project} did not build:\n${error.stdout}${error.stderr}`);
    },
  );
  return output;
}
