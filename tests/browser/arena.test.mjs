// The arena's page. Its suites run as one, so that they share a browser and its tabs.

import { defineControls } from "./arena-controls.mjs";
import { defineDoor } from "./arena-door.mjs";
import { definePlay } from "./arena-play.mjs";
import { describeArena } from "./arena-player.mjs";
import { defineSocial } from "./arena-social.mjs";

describeArena("the arena", () => {
  definePlay();
  defineControls();
  defineDoor();
  defineSocial();
});
