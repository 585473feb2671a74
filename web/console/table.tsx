// The figures of one moment, a row for each core. It is also the charts' legend.
import { formatCount } from "./format";
import type { Figures, Measure, Sample } from "./history";
import { coreColour, type Focus } from "./palette";

const COLUMNS: [Measure, string][] = [
  ["actors", "Actors"],
  ["message_rate", "Messages/s"],
  ["mailbox_depth", "Mailbox"],
  ["timers", "Timers"],
  ["clients", "Clients"],
];

interface Props {
  sample: Sample;
  focus: Focus;
  onChoose: (core: number | null) => void;
}

function Row({ core, sample, focus, onChoose }: Props & { core: number }) {
  const figures: Figures | undefined = sample.cores[core];
  const chosen = core === focus.chosen;
  return (
    <tr class={chosen ? "chosen" : undefined}>
      <th scope="row">
        <button
          type="button"
          aria-label={`Core ${core}`}
          aria-pressed={chosen}
          onClick={() => onChoose(chosen ? null : core)}
        >
          <span class="swatch" style={{ background: `var(${coreColour(core, focus)})` }} />
          {core}
        </button>
      </th>
      {COLUMNS.map(([measure]) => (
        <td key={measure}>{formatCount(figures?.[measure] ?? null)}</td>
      ))}
    </tr>
  );
}

export function CoreTable(props: Props) {
  return (
    <section class="card cores" aria-label="Cores">
      <div class="card-title">
        <h2>Cores</h2>
        {props.focus.cores > 1 && <p>Choose one to pick out its lines</p>}
      </div>
      <div class="scroller">
        <table>
          <thead>
            <tr>
              <th scope="col">Core</th>
              {COLUMNS.map(([measure, heading]) => (
                <th scope="col" key={measure}>
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...Array(props.focus.cores).keys()].map((core) => (
              <Row key={core} core={core} {...props} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
