// The map, and where the player is.
import { useLayoutEffect, useRef } from "preact/hooks";
import { drawMap } from "../draw/map";
import type { World } from "../world";

export function Place({ world, realm }: { world: World; realm: number }) {
  const map = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (map.current) drawMap(map.current, world);
  });
  const { x, y } = world.own?.position ?? { x: 0, y: 0 };
  return (
    <section id="place" aria-label="Place">
      <canvas ref={map} width="240" height="240" aria-label="Map" />
      <strong>{world.zone}</strong>
      <span>{`Realm ${realm} · ${Math.round(x)}, ${Math.round(y)}`}</span>
    </section>
  );
}
