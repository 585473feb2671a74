// The arena's page. Each frame draws the stage and the panels afresh from the state, so nothing
// has to be told of a change.
import { render } from "preact";
import { Stage } from "./draw/stage";
import { Entry } from "./entry";
import { Hud } from "./hud/hud";
import { Notice } from "./hud/notice";
import { Door } from "./menu/door";
import { clickWithAnyFinger } from "./touch";
import { World } from "./world";

const stage = new Stage(document.querySelector("#stage") as HTMLCanvasElement);
const panels = document.querySelector("#page") as HTMLElement;
const entry = new Entry(stage);

function frame(): void {
  requestAnimationFrame(frame);
  const { visit } = entry;
  visit?.advance(performance.now());
  render(
    <>
      {visit ? <Hud visit={visit} /> : <Door entry={entry} />}
      <Notice held={visit?.trouble} />
    </>,
    panels,
  );
}

clickWithAnyFinger();
stage.draw(new World(), 0);
frame();
