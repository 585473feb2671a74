// What is particular to TLS. Much of the server suite runs under it too, in server-tls.test.mjs.
import "./tls/protocol.mjs";
import "./tls/listeners.mjs";
import "./tls/reload.mjs";
import "./tls/wave.mjs";
