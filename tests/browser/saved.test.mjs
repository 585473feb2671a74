// The pages of keys and of saved state, and the editor.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "../e2e/support/client.mjs";
import { Op, u32 } from "../e2e/support/protocol.mjs";
import { button, card, describeInBrowser, leads, link, open, row, says } from "./reader.mjs";
import { MARKUP, serve } from "./yard.mjs";

// tests/e2e/fixtures/hero.c
const [EARN, PLAN, PUT, FILL] = [4400, 4402, 4405, 4406];

async function serveHeroes(t) {
  const server = await serve(t, "run", { flags: ["--module", process.env.TICKYARD_HERO] });
  const client = await Client.connect(Number(server.game.split(":")[1]));
  t.after(() => client.socket.destroy());
  return { server, client };
}

async function save(page) {
  await button(page, "Save").click();
  await button(page.getByRole("dialog"), "Save edit").click();
}

/** Puts the caret in place of some text. */
const select = (area, text) =>
  area.evaluate((element, wanted) => {
    const start = element.value.indexOf(wanted);
    element.focus();
    element.setSelectionRange(start, start + wanted.length);
  }, text);

describeInBrowser("the store's pages", () => {
  test("page through keys and search them, and show values as text", async (t) => {
    const { server, client } = await serveHeroes(t);
    await client.call(FILL, u32(150));
    await client.call(PUT, `\x01z${MARKUP}`);
    const page = await open(t, server, "keys");
    await leads(page, "n00000");
    await button(page, "Next").click();
    await leads(page, "n00100");
    await link(page, "Modules").click();
    await says(page, "heading", "Modules");
    await page.goBack();
    await leads(page, "n00100");
    await row(page, MARKUP).waitFor();
    await page.getByLabel("Key contains").pressSequentially("0042", { delay: 120 });
    await leads(page, "n00042");
  });

  test("name a secret field as hidden, and keep it out of the editor", async (t) => {
    const flags = ["--module", `${process.env.TICKYARD_FIXTURES}/purse.so`];
    const server = await serve(t, "run", { flags });
    const client = await Client.connect(Number(server.game.split(":")[1]));
    t.after(() => client.socket.destroy());
    await client.call(Op.stroll, "ann");
    const page = await open(t, server, "saved/state?type=purse&key=ann");
    await page.getByText("Hidden, and kept by an edit: pin (secret)").waitFor();
    await button(page, "Edit").click();
    const text = await page.getByLabel("Your edit").inputValue();
    assert.deepEqual(JSON.parse(text), { gold: "0", steps: 1 });
  });

  test("keep a key that is pressed just as a search starts", async (t) => {
    const { server, client } = await serveHeroes(t);
    await client.call(FILL, u32(150));
    const page = await open(t, server, "keys");
    const search = page.getByLabel("Key contains");
    await search.evaluate((input) => {
      const press = () => {
        input.value += "2";
        input.dispatchEvent(new Event("input"));
      };
      addEventListener("querychange", press, { once: true });
    });
    await search.fill("004");
    await leads(page, "n00042");
  });

  test("lead from a key to its state and timers, to its actor, and back", async (t) => {
    const { server, client } = await serveHeroes(t);
    const key = `${MARKUP}&#?/+\x01`;
    for (const each of ["ann", key]) await client.call(PLAN, each);
    const page = await open(t, server, "saved");
    await link(page, key.replace("\x01", "\\x01")).click();
    await row(card(page, "Durable timers"), "weekly on Sunday").waitFor();
    await link(page, "See the actor").click();
    await link(page.getByRole("main"), "Saved state").click();
    await says(page, "heading", MARKUP);
    await card(page, "Part of hero").getByText('"gold": "0"').waitFor();
  });

  test("keep what is typed through polls, a fault, a link and a conflict", async (t) => {
    const { server, client } = await serveHeroes(t);
    await client.call(EARN, "ann");
    const page = await open(t, server, "saved/state?type=hero&key=ann");
    await button(page, "Edit").click();
    const area = page.getByLabel("Your edit");
    await select(area, '"name": ""');
    await page.keyboard.type('"nmae": "Ann', { delay: 120 });
    await client.call(EARN, "ann");
    await page.locator("pre", { hasText: '"gold": "2"' }).waitFor();
    await page.keyboard.type(' Lee"', { delay: 120 });
    await save(page);
    await says(page, "alert", 'Line 4: nmae: Hero has no such field; did you mean "name"?');

    await link(page, "See the actor").click();
    await card(page, "Mailbox").waitFor();
    await page.goBack();
    await select(area, "nmae");
    await page.keyboard.type("name");
    await save(page);
    await says(page, "alert", "The state has changed since you began");
    assert.match(await area.inputValue(), /"gold": "1",.*"name": "Ann Lee"/s);
    await button(page, "Carry my changes over").click();
    await save(page);
    await button(page, "Edit").waitFor();
    await page.locator("pre", { hasText: /"gold": "2",.*"name": "Ann Lee"/s }).waitFor();
  });

  test("say which fields both the game and the edit have changed", async (t) => {
    const { server, client } = await serveHeroes(t);
    await client.call(EARN, "ann");
    const page = await open(t, server, "saved/state?type=hero&key=ann");
    await button(page, "Edit").click();
    await select(page.getByLabel("Your edit"), '"1"');
    await page.keyboard.type("50");
    await client.call(EARN, "ann");
    await page.locator("pre", { hasText: '"gold": "2"' }).waitFor();
    await save(page);
    await button(page, "Carry my changes over").click();
    await says(page, "alert", "The game has changed gold too");
  });
});
