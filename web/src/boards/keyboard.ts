import { useState } from "preact/hooks";

const STEPS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** A grid of sibling buttons that is one stop for Tab, and that the arrow keys move about in. */
export function useGridFocus(width: number, height: number) {
  const [stop, setStop] = useState(Math.floor(height / 2) * width + Math.floor(width / 2));
  return (index: number) => ({
    tabIndex: index === stop ? 0 : -1,
    onFocus: () => setStop(index),
    onMouseDown: (event: MouseEvent) => event.preventDefault(), // so that the arrows still step through the game
    onKeyDown: (event: KeyboardEvent) => {
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      const column = Math.max(0, Math.min(width - 1, (index % width) + step[0]));
      const row = Math.max(0, Math.min(height - 1, Math.floor(index / width) + step[1]));
      (event.currentTarget as HTMLElement).parentElement?.querySelectorAll("button")[row * width + column].focus();
    },
  });
}
