// The parts of the server suite that count no bytes on the wire, for a run under TLS.
import "./server/resume.mjs";
import "./server/routes.mjs";
import "./server/pressure.mjs";
import "./server/closing.mjs";
import "./server/lifetime.mjs";
