// Checks responses against docs/openapi.json. A field that it does not describe is a fault too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

export const openapi = JSON.parse(
  readFileSync(new URL("../../../docs/openapi.json", import.meta.url)),
);

function typesOf(value) {
  if (value === null) return ["null"];
  if (Array.isArray(value)) return ["array"];
  return Number.isInteger(value) ? ["integer", "number"] : [typeof value];
}

function check(value, schema, where) {
  if (schema.$ref)
    return check(value, openapi.components.schemas[schema.$ref.split("/").at(-1)], where);
  if (schema.oneOf) return check(value, schema.oneOf[value === null ? 1 : 0], where);
  const found = `${where} is ${JSON.stringify(value)}`;
  assert.ok(
    typesOf(value).some((type) => [schema.type].flat().includes(type)),
    found,
  );
  if (value === null) return;
  if (schema.enum) assert.ok(schema.enum.includes(value), found);
  if (schema.pattern) assert.match(value, new RegExp(schema.pattern), found);
  if (schema.items) for (const item of value) check(item, schema.items, `${where}[]`);
  if (!schema.properties) return;
  for (const name of schema.required) assert.ok(name in value, `${where} lacks ${name}`);
  for (const [name, field] of Object.entries(value)) {
    const described = schema.properties[name] ?? schema.additionalProperties;
    assert.ok(described, `${where}.${name} is not described`);
    check(field, described, `${where}.${name}`);
  }
}

/** The key in `paths` of a route under /api/v1/. */
export function pathOf(route) {
  return `/api/v1/${route.split("?")[0].replace(/\d+/, "{id}")}`;
}

export function checkResponse(method, route, status, body) {
  const response =
    status === 200
      ? openapi.paths[pathOf(route)][method.toLowerCase()].responses[200]
      : openapi.components.responses.Error;
  check(body, response.content["application/json"].schema, route);
}
