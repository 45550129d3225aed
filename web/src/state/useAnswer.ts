import { useLayoutEffect, useState } from "preact/hooks";

export interface Answer<Value> {
  /** The answer to the present question. */
  fresh?: Value;
  /** That or, until it comes, the one before, so that nothing flickers. */
  latest?: Value;
  error?: string;
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/**
 * Ask whenever `question` changes, and never while it is null. An answer to an earlier question is dropped; one that
 * is in time is also given to `then`.
 */
export function useAnswer<Value>(
  question: unknown,
  ask: () => Promise<Value>,
  then?: (value: Value) => void,
): Answer<Value> {
  const key = question === null ? null : JSON.stringify(question);
  const [last, setLast] = useState<{ key?: string; value?: Value; error?: string }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    if (key === null) return;
    ask().then(
      (value) => {
        if (!isWanted) return;
        setLast({ key, value });
        then?.(value);
      },
      (error) => isWanted && setLast(({ value }) => ({ key, value, error: messageOf(error) })),
    );
    return () => {
      isWanted = false;
    };
  }, [key]);
  const isFresh = last.key === key;
  return {
    fresh: isFresh && !last.error ? last.value : undefined,
    latest: last.value,
    error: isFresh ? last.error : undefined,
  };
}
