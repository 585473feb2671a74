// Line drawings for skills and slots, on a grid of 24.
import { colourOf } from "../looks";

const SWORD = "M20 4v4L10 18l-4-4L16 4zM5 13l6 6M8 16l-4 4";
const STAR = "M12 3l2.5 6.5L21 12l-6.5 2.5L12 21l-2.5-6.5L3 12l6.5-2.5z";

const PATHS: Record<string, string> = {
  strike: SWORD,
  weapon: SWORD,
  fireball: "M12 3c1 4 6 6 6 12a6 6 0 0 1-12 0c0-2 1-4 2-5 0 2 1 3 2 3 0-4 0-7 2-10z",
  frost: "M12 3v18M4 7.5l16 9M4 16.5l16-9M9 4l3 3 3-3M9 20l3-3 3 3",
  mend: "M9 4h6v5h5v6h-5v5H9v-5H4V9h5z",
  ward: "M12 3l8 3v6c0 5-4 8-8 9-4-1-8-4-8-9V6z",
  rage: "M13 2L5 14h6l-1 8 9-13h-6z",
  armour: "M8 4L3 7l2 5 2-1v9h10v-9l2 1 2-5-5-3c-1 3-7 3-8 0z",
  boots: "M7 3h7v10l6 3v4H6v-6zM7 7h7",
};

export function Icon({ name }: { name: string }) {
  return (
    <svg viewBox="0 0 24 24" style={{ color: colourOf(name) }} aria-hidden="true">
      <path d={PATHS[name] ?? STAR} />
    </svg>
  );
}
