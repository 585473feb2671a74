// A module in Lua, whose builds say which of them has answered.
export const [SAY, BREAK] = [7300, 7301];

/** Its source. It answers SAY with `expression`, and raises the body of BREAK as an error. */
export const crier = (expression, settings = "") => `
tickyard.module { opcodes = { 7300, 7399 }, settings = { ${settings} } }
local crier = tickyard.type("crier", { route = "service", from_client = { ${SAY}, ${BREAK} } })
crier[${SAY}] = function() return ${expression} end
local function complain(text) error(text) end
crier[${BREAK}] = function(_, text) complain(text) end
`;
