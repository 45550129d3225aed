import { useLayoutEffect, useState } from "preact/hooks";

/** Sites that share a host, as GitHub Pages do, share its storage too. */
const PREFIX = `plyground:1:${location.pathname.replace(/index\.html$/, "")}:`;

export function recall(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** State that survives a reload. `from` makes it of whatever was kept, which may be nothing or damaged. */
export function useKept<Value>(key: string, from: (kept: unknown) => Value) {
  const [value, set] = useState(() => from(recall(key)));
  useLayoutEffect(() => {
    try {
      localStorage.setItem(PREFIX + key, JSON.stringify(value));
    } catch {
      // The storage is full or forbidden. The game goes on without it.
    }
  }, [key, value]);
  return [value, set] as const;
}
