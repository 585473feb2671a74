// How to play.

export function Help() {
  return (
    <dl class="help">
      <dt>Walk</dt>
      <dd>
        Click or tap the ground, or <kbd>W</kbd>
        <kbd>A</kbd>
        <kbd>S</kbd>
        <kbd>D</kbd>
      </dd>
      <dt>Attack</dt>
      <dd>
        Click or tap a monster, or <kbd>Space</kbd>
      </dd>
      <dt>Skills</dt>
      <dd>
        The buttons, or <kbd>1</kbd> to <kbd>7</kbd>. Hover or hold to read what one does
      </dd>
      <dt>Loot, portals</dt>
      <dd>Walk onto them</dd>
    </dl>
  );
}
