// A browser makes no click of a tap while another finger is down. This does, so that one thumb can
// steer while the other presses buttons.

export function clickWithAnyFinger(): void {
  let hasHadSeveral = false;
  addEventListener("touchstart", ({ touches }) => {
    hasHadSeveral = touches.length > 1;
  });
  const lift = (event: TouchEvent) => {
    if (!hasHadSeveral || !event.cancelable) return;
    for (const { target, clientX, clientY } of Array.from(event.changedTouches)) {
      const button = (target as Element).closest("button");
      if (!button?.contains(document.elementFromPoint(clientX, clientY))) continue;
      event.preventDefault();
      button.click();
    }
  };
  addEventListener("touchend", lift, { passive: false });
}
