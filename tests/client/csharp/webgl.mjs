// Joins the WebGL build, under Mono, to the real Tickyard.jslib, in Chromium.
import { read } from "../../package/pages.mjs";
import { openPage } from "../page.mjs";

/** Runs in the page. It links the library as Emscripten would, and then obeys bridge.c's lines. */
function link(source, say) {
  const HEAPU8 = new Uint8Array(1 << 20);
  const [ARGUMENT, ALLOCATED, CALLBACK] = [8, 1 << 19, 77];
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, 0)).join("");
  let allocations = 0;
  const helpers = {
    HEAPU8,
    LibraryManager: { library: {} },
    mergeInto: Object.assign,
    autoAddDeps() {},
    UTF8ToString: (at) => new TextDecoder().decode(HEAPU8.subarray(at, HEAPU8.indexOf(0, at))),
    _malloc() {
      if (allocations++ > 0) throw new Error("memory was not freed");
      return ALLOCATED;
    },
    _free: () => allocations--,
    table: {
      [CALLBACK]: (id, kind, at, size) => say(`${id} ${kind} ${hex(HEAPU8.slice(at, at + size))}`),
    },
  };
  const expanded = source.replace(/{{{ makeDynCall\('viiii', '(\w+)'\) }}}/g, "table[$1]");
  const body = `${expanded}; var tickyard = LibraryManager.library.$tickyard;`;
  new Function(...Object.keys(helpers), body)(...Object.values(helpers));

  const place = (bytes) => {
    HEAPU8.set(bytes, ARGUMENT);
    return ARGUMENT;
  };
  const argumentsOf = {
    TickyardOpen: (url) => [place(new TextEncoder().encode(`${url}\0`)), CALLBACK],
    TickyardRepeat: (ms) => [Number(ms), CALLBACK],
    TickyardSend: (text) => [place(text.match(/../g).map((x) => parseInt(x, 16))), text.length / 2],
    TickyardClose: () => [],
  };
  return (line) => {
    const [name, id, argument] = line.split(" ");
    helpers.LibraryManager.library[name](Number(id), ...argumentsOf[name](argument));
  };
}

/** Resolves to the page, for the caller to close. */
export async function giveBrowserTo(puppet) {
  const source = read("clients/csharp/package/Runtime/WebGL/Tickyard.jslib");
  const page = await openPage(
    `(${link})(${JSON.stringify(source)}, say)`,
    (line) => puppet.call("browser", line).catch((error) => puppet.fail(error)),
    (error) => puppet.fail(error),
  );
  puppet.onOther = page.write;
  return page;
}
