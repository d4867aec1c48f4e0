// Doing something soon after it is asked for, but not often.

export interface Throttled {
  request: () => void;
  dispose: () => void;
}

/** Runs `job` at once, and then once more after each `pause` in which it was requested again. */
export function throttled(job: () => Promise<void>, pause: number): Throttled {
  let [isBusy, isDue, isDisposed] = [false, false, false];
  const next = () => {
    isBusy = isDue && !isDisposed;
    isDue = false;
    if (isBusy) {
      void job().finally(() => setTimeout(next, pause).unref());
    }
  };
  return {
    request: () => {
      isDue = true;
      if (!isBusy) {
        next();
      }
    },
    dispose: () => {
      isDisposed = true;
    },
  };
}
