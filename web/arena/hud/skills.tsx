// The skills' buttons, with their cooldowns. A press uses one, and a finger that stays tells what it does.
import { useRef } from "preact/hooks";
import type { Skill } from "../../generated/arena/combat_pb";
import type { Commands } from "../commands";
import type { CardState, Subject } from "./card";
import { Icon } from "./icons";

const HOLD_MS = 450;

interface Props {
  commands: Commands;
  card: CardState;
}

function SkillButton({ commands, card, skill, index }: Props & { skill: Skill; index: number }) {
  const subject: Subject = { kind: "skill", name: skill.name };
  const hold = useRef({ timer: 0, isLong: false }).current;
  const press = ({ pointerType }: PointerEvent) => {
    hold.isLong = false;
    if (pointerType === "mouse") return;
    hold.timer = setTimeout(() => {
      hold.isLong = true;
      card.open(subject);
    }, HOLD_MS);
  };
  const release = () => clearTimeout(hold.timer);
  const click = () => {
    if (!hold.isLong) commands.use(index);
    hold.isLong = false;
  };
  const cooldown = commands.world.own?.cooldown(skill.name);
  return (
    <button
      type="button"
      aria-label={skill.name}
      data-wait={cooldown && skill.cooldownMs > 1000 ? Math.ceil(cooldown.leftMs / 1000) : ""}
      style={{ "--cooling": `${1 - (cooldown?.progress ?? 1)}turn` }}
      {...card.hoverer(subject)}
      onPointerDown={press}
      onPointerUp={release}
      onPointerLeave={release}
      onClick={click}
      onContextMenu={(event) => event.preventDefault()}
    >
      <kbd>{index + 1}</kbd>
      <Icon name={skill.name} />
      <span>{skill.name}</span>
    </button>
  );
}

export function Skills({ commands, card }: Props) {
  return (
    <nav id="skills" aria-label="Skills">
      {commands.world.skills.map((skill, index) => (
        <SkillButton key={skill.name} commands={commands} card={card} skill={skill} index={index} />
      ))}
    </nav>
  );
}
