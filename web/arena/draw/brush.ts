// A few shapes, in the zone's own lengths.
import type { Point } from "../world";

export class Brush {
  constructor(readonly pen: CanvasRenderingContext2D) {}

  /** Draws with the origin at a point, and then puts everything back. */
  at({ x, y }: Point, draw: () => void): void {
    this.pen.save();
    this.pen.translate(x, y);
    draw();
    this.pen.restore();
  }

  oval(colour: string, x: number, y: number, across: number, down = across): void {
    this.pen.fillStyle = colour;
    this.pen.beginPath();
    this.pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
    this.pen.fill();
  }

  ring(colour: string, width: number, y: number, across: number, down = across): void {
    this.pen.beginPath();
    this.pen.ellipse(0, y, across, down, 0, 0, 2 * Math.PI);
    this.#stroke(colour, width);
  }

  box(colour: string, x: number, y: number, width: number, height: number): void {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  /** `path` is as in SVG. */
  shape(colour: string, path: string): void {
    this.pen.fillStyle = colour;
    this.pen.fill(new Path2D(path));
  }

  line(colour: string, width: number, path: string): void {
    this.#stroke(colour, width, new Path2D(path));
  }

  /** Browsers round tiny fonts, so it is set large and scaled down. */
  text(colour: string, text: string, y: number, size: number): void {
    this.at({ x: 0, y }, () => {
      this.pen.scale(size / 20, size / 20);
      Object.assign(this.pen, { font: "600 20px system-ui, sans-serif", textAlign: "center" });
      Object.assign(this.pen, { lineWidth: 4, strokeStyle: "#000a", fillStyle: colour });
      this.pen.strokeText(text, 0, 0);
      this.pen.fillText(text, 0, 0);
    });
  }

  #stroke(strokeStyle: string, lineWidth: number, path?: Path2D): void {
    Object.assign(this.pen, { strokeStyle, lineWidth, lineCap: "round", lineJoin: "round" });
    if (path) this.pen.stroke(path);
    else this.pen.stroke();
  }
}

export function brushFor(canvas: HTMLCanvasElement): Brush {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser has no 2D canvas");
  return new Brush(pen);
}
