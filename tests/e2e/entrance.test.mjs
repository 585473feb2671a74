// How connections get in. CTest runs it once for each back end: see support/variant.mjs.
import "./entrance/http.mjs";
import "./entrance/addresses.mjs";
import "./entrance/proxy.mjs";
import "./entrance/haproxy.mjs";
import "./entrance/rate.mjs";
import "./entrance/keys.mjs";
import "./entrance/strangers.mjs";
