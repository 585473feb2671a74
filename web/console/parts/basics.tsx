// The small pieces that every view is made of.
import type { ComponentChildren } from "preact";
import type { OnNode } from "../api/server";
import { formatCount, formatNode, formatShare } from "../format";

interface Titled {
  title: string;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

export function Heading({ title, note, children }: Titled) {
  return (
    <div class="heading">
      <div>
        <h1>{title}</h1>
        {note && <p>{note}</p>}
      </div>
      {children && <div class="controls">{children}</div>}
    </div>
  );
}

export function Card({ title, note, children }: Titled) {
  return (
    <section class="card" aria-label={title}>
      <div class="card-title">
        <h2>{title}</h2>
        {note && <p>{note}</p>}
      </div>
      {children}
    </section>
  );
}

export function Figures({ items }: { items: [string, ComponentChildren][] }) {
  return (
    <dl class="figures">
      {items.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** To spread among figures: none outside a cluster. */
export const nodeFigure = (row: OnNode): [string, string][] =>
  row.node ? [["Node", formatNode(row)]] : [];

export type Tone = "plain" | "good" | "note" | "warning" | "error";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** `colour` names a CSS property. */
export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ color: `var(${colour})` }} />;
}

/** A figure, with a bar for its share of some whole. */
export function Meter(props: { share: number; tone?: Tone; children?: ComponentChildren }) {
  return (
    <span class="metered">
      {props.children ?? formatShare(props.share)}
      <span class={`meter ${props.tone ?? "note"}`}>
        <span style={{ width: `${Math.min(props.share || 0, 1) * 100}%` }} />
      </span>
    </span>
  );
}

export function Histogram({ bars }: { bars: { label: string; count: number }[] }) {
  const most = Math.max(1, ...bars.map((bar) => bar.count));
  return (
    <ol class="histogram">
      {bars.map(({ label, count }) => (
        <li key={label}>
          <span>{label}</span>
          <span>
            {count > 0 && <span class="bar" style={{ width: `${(count / most) * 100}%` }} />}
          </span>
          <span>{formatCount(count)}</span>
        </li>
      ))}
    </ol>
  );
}
