// The line across the top. A notice that is held comes before one that is flashed.
import { flashed } from "../notice";

export function Notice({ held }: { held?: string }) {
  const text = held || flashed();
  return (
    <p id="notice" role="status" class={held ? "held" : text ? "flashed" : ""}>
      {text}
    </p>
  );
}
