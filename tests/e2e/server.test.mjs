// The server suite. CTest runs it once for each variant: see support/variant.mjs.
import "./server/wire.mjs";
import "./server/websocket.mjs";
import "./server/resume.mjs";
import "./server/routes.mjs";
import "./server/pressure.mjs";
import "./server/limits.mjs";
import "./server/closing.mjs";
import "./server/lifetime.mjs";
