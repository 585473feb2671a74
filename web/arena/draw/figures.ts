// How each kind of unit looks. A figure stands on the origin, and faces right.
import type { Unit } from "../../../clients/typescript/index";
import { tintOf } from "../looks";
import type { Brush } from "./brush";

/** `stride` swings from -1 to 1 while it walks. */
type Draw = (brush: Brush, stride: number, name: string) => void;

interface Figure {
  draw: Draw;
  height: number;
  scale?: number;
}

const INK = "#1b1b24";

function legs(brush: Brush, colour: string, stride: number, places: number[]): void {
  const swing = (index: number) => (index % 2 ? 0.2 : -0.2) * stride;
  brush.line(colour, 0.2, places.map((x, index) => `M${x} -.45l${swing(index)} .4`).join(""));
}

function eyes(brush: Brush, colour: string, x: number, y: number): void {
  for (const side of [-0.13, 0.13]) brush.oval(colour, x + side, y, 0.06, 0.08);
}

const hero: Draw = (brush, stride, name) => {
  legs(brush, INK, stride, [-0.17, 0.17]);
  brush.shape(tintOf(name, 52), "M-.3 -1.15h.6l.17 .8h-.94z");
  brush.box("#4a3524", -0.4, -0.66, 0.8, 0.1);
  brush.oval("#f0c9a0", 0, -1.4, 0.34);
  brush.shape("#c6cfdc", "M-.38 -1.45a.38 .4 0 0 1 .76 0z");
  eyes(brush, INK, 0.08, -1.33);
  brush.line("#eef2f8", 0.12, "M.5 -.7l.4 -.8");
  brush.line("#f5c451", 0.1, "M.38 -.85l.32 .16");
  brush.oval(tintOf(name, 34), -0.38, -0.78, 0.25, 0.3);
};

const blob =
  (colour?: string): Draw =>
  (brush, stride, name) => {
    brush.shape(colour ?? tintOf(name), `M-.75 0c-.1 ${0.15 * stride - 1.4} 1.6 -1.4 1.5 0z`);
    brush.oval("#fff8", -0.3, -0.72, 0.14, 0.09);
    eyes(brush, INK, 0.2, -0.5);
  };

const boar: Draw = (brush, stride) => {
  legs(brush, "#3d2a1e", stride, [-0.5, -0.25, 0.25, 0.5]);
  brush.oval("#7a5238", -0.05, -0.7, 0.8, 0.48);
  brush.shape("#4d3323", "M-.6 -1l.15 -.3l.15 .15l.15 -.22l.17 .18l.2 -.16l.2 .3z");
  brush.oval("#8a5f42", 0.62, -0.68, 0.38);
  brush.oval("#dc9c8c", 0.98, -0.58, 0.14, 0.17);
  brush.line("#fff4d6", 0.08, "M.72 -.42q.16 -.04 .12 -.26");
  brush.oval(INK, 0.68, -0.82, 0.06);
};

const wolf: Draw = (brush, stride) => {
  legs(brush, "#666e7e", stride, [-0.5, -0.3, 0.25, 0.45]);
  brush.line("#8790a1", 0.24, "M-.65 -.8q-.35 0 -.45 -.35");
  brush.oval("#9aa3b3", -0.05, -0.72, 0.72, 0.34);
  brush.shape("#b4bcc9", "M.3 -.75l.05 -.8l.22 .26l.18 -.22l.08 .3l.42 .22l-.06 .18l-.6 .14z");
  brush.oval("#c22", 0.74, -1.06, 0.06);
};

const spider: Draw = (brush, stride) => {
  for (const [index, x] of [-1, -0.55, 0.55, 1].entries()) {
    brush.line(INK, 0.1, `M0 -.5Q${x} -1.3 ${x + (index % 2 ? 0.12 : -0.12) * stride} 0`);
  }
  brush.oval("#4b3260", -0.25, -0.65, 0.55, 0.45);
  brush.shape("#e05561", "M-.3 -.95l.16 .28l-.16 .28l-.16 -.28z");
  brush.oval("#34224a", 0.38, -0.5, 0.32);
  eyes(brush, "#ff8080", 0.44, -0.54);
};

const skeleton: Draw = (brush, stride) => {
  legs(brush, "#cfcaba", stride, [-0.15, 0.15]);
  brush.line("#e8e4d6", 0.1, "M0 -1.1v.65M-.3 -1h.6M-.26 -.8h.52M-.2 -.52h.4M.3 -1l.25 .3");
  brush.oval("#f2efe4", 0, -1.45, 0.33);
  eyes(brush, INK, 0.06, -1.45);
  brush.line("#a67c52", 0.12, "M.55 -.65l.3 -.8");
};

const witch: Draw = (brush) => {
  brush.shape("#7445a8", "M-.2 -1.15h.4l.4 1.15h-1.2z");
  brush.oval("#a8d08d", 0, -1.3, 0.28);
  eyes(brush, INK, 0.06, -1.27);
  brush.shape("#54308a", "M-.62 -1.38l.34 -.16l.1 -.7l.46 .7l.34 .16z");
  brush.line("#8a6a45", 0.09, "M.65 0v-1.4");
  brush.oval("#d397ff", 0.65, -1.5, 0.16);
};

const ogre: Draw = (brush, stride) => {
  legs(brush, "#5d7040", stride, [-0.25, 0.25]);
  brush.oval("#7f9855", 0, -0.85, 0.58, 0.55);
  brush.box("#5a3d28", -0.45, -0.55, 0.9, 0.24);
  brush.oval("#8fa962", 0.1, -1.45, 0.3);
  eyes(brush, "#a11", 0.16, -1.5);
  brush.line("#fff4d6", 0.06, "M.04 -1.27v-.08M.28 -1.27v-.08");
  brush.shape("#6b4a2e", "M.5 -.65l.2 -.95q.22 -.2 .34 .1z");
};

const ghoul: Draw = (brush, stride) => {
  legs(brush, "#5f7a6c", stride, [-0.2, 0.2]);
  brush.oval("#7f9c8a", 0, -0.7, 0.42, 0.36);
  brush.oval("#96b3a0", 0.35, -1, 0.26);
  eyes(brush, "#ffe066", 0.4, -1.02);
  brush.line("#96b3a0", 0.1, "M.25 -.7l.45 .2l.1 .2");
};

const lich: Draw = (brush) => {
  brush.shape("#24473f", "M-.28 -1.2h.56l.3 1.2l-.29 -.12l-.29 .12l-.29 -.12l-.29 .12z");
  brush.oval("#f2efe4", 0, -1.42, 0.27);
  eyes(brush, "#1fae6e", 0.05, -1.42);
  brush.shape("#f5c451", "M-.28 -1.56v-.3l.14 .14l.14 -.2l.14 .2l.14 -.14v.3z");
  brush.line("#cfcaba", 0.07, "M.62 0v-1.6");
  brush.oval("#7dffc0", 0.62, -1.68, 0.13);
};

const MONSTERS: Record<string, Figure> = {
  slime: { draw: blob("#62d6c4"), height: 1.1 },
  boar: { draw: boar, height: 1.35 },
  wolf: { draw: wolf, height: 1.55 },
  spider: { draw: spider, height: 1.15 },
  skeleton: { draw: skeleton, height: 1.8 },
  witch: { draw: witch, height: 2.2 },
  ghoul: { draw: ghoul, height: 1.3 },
  lich: { draw: lich, height: 3.4, scale: 1.7 },
  ogre: { draw: ogre, height: 3.6, scale: 2 },
};

export function figureOf({ monster }: Unit): Figure {
  if (!monster) return { draw: hero, height: 1.85 };
  return MONSTERS[monster] ?? { draw: blob(), height: 1.1 };
}
