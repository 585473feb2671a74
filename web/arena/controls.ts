// Turns the mouse, touches and keys into commands.
import type { Commands } from "./commands";
import type { Stage } from "./draw/stage";
import { distance, type Point } from "./world";

const DIRECTIONS: Record<string, Point> = {
  KeyW: { x: 0, y: -1 },
  KeyA: { x: -1, y: 0 },
  KeyS: { x: 0, y: 1 },
  KeyD: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowDown: { x: 0, y: 1 },
  ArrowRight: { x: 1, y: 0 },
};

const STEER_MS = 200;
const AIM_SLACK = 1.5;

/** They last until `signal` is aborted. */
export function attachControls(stage: Stage, commands: Commands, signal: AbortSignal): void {
  attachPointer(stage, commands, signal);
  attachKeys(commands, signal);
}

function whileHeld(commands: Commands, steer: () => void, signal: AbortSignal): void {
  const timer = setInterval(() => commands.isCasting || steer(), STEER_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/**
 * A press on a monster attacks it. One on the ground walks there, and steers while it is held.
 * Meanwhile another finger strikes at a monster, or takes over the steering until it lifts.
 */
function attachPointer(stage: Stage, commands: Commands, signal: AbortSignal): void {
  const held = new Map<number, PointerEvent>();
  // A portal stands upright, so a press on its picture means its foot.
  const walk = (at: Point) => {
    const foot = { x: at.x, y: at.y + 1.5 };
    commands.walk(commands.world.portals.find((portal) => distance(portal, foot) < 2) ?? at);
  };
  const press = (event: PointerEvent) => {
    const at = stage.pointAt(event);
    const [monster] = commands.world.monstersNear({ x: at.x, y: at.y + 0.5 }, AIM_SLACK);
    if (!monster) {
      held.set(event.pointerId, event);
      walk(at);
    } else if (held.size > 0) commands.cast(0, monster);
    else commands.attack(monster);
  };
  const drag = (event: PointerEvent) =>
    held.has(event.pointerId) && held.set(event.pointerId, event);
  const release = ({ pointerId }: PointerEvent) => held.delete(pointerId);
  const steer = () => {
    const newest = [...held.values()].at(-1);
    if (newest) walk(stage.pointAt(newest));
  };
  stage.canvas.addEventListener("pointerdown", press, { signal });
  stage.canvas.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  addEventListener("pointermove", drag, { signal });
  addEventListener("pointerup", release, { signal });
  addEventListener("pointercancel", release, { signal });
  whileHeld(commands, steer, signal);
}

function attachKeys(commands: Commands, signal: AbortSignal): void {
  const held = new Map<string, Point>();
  // It asks for a point well ahead, and when the keys are let go, for one just ahead.
  const steer = (directions: Point[], ahead: number) => {
    const own = commands.world.own;
    if (!own || directions.length === 0) return;
    const sum = (axis: "x" | "y") => directions.reduce((total, each) => total + each[axis], 0);
    const { x, y } = own.latestPosition;
    commands.walk({ x: x + ahead * sum("x"), y: y + ahead * sum("y") });
  };
  const press = (event: KeyboardEvent) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    const isTyping = (event.target as Element).closest("form, [role=dialog]");
    if (isTyping || isShortcut || event.repeat) return;
    const direction = DIRECTIONS[event.code];
    const digit = event.code.match(/^Digit([1-9])$/)?.[1];
    if (direction) steer([...held.set(event.code, direction).values()], 5);
    else if (digit) commands.use(Number(digit) - 1);
    else if (event.code === "Space") commands.attack();
    else return;
    event.preventDefault();
  };
  const release = (code: string) => {
    const before = [...held.values()];
    if (!held.delete(code)) return;
    if (held.size > 0) steer([...held.values()], 5);
    else steer(before, 1);
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", (event) => release(event.code), { signal });
  addEventListener("blur", () => held.clear(), { signal });
  whileHeld(commands, () => steer([...held.values()], 5), signal);
}
